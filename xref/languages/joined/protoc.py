"""The C++ names that the compiler of Protocol Buffers generates, each at the declaration that it is for."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xref.languages.cfamily.keywords import KEYWORDS
from xref.languages.joined.natives import native_name
from xref.model.facts import Decl

_LIBRARY = "::google::protobuf::"
_SCALARS = {
    **dict.fromkeys(("int32", "sint32", "sfixed32"), "int32_t"),
    **dict.fromkeys(("int64", "sint64", "sfixed64"), "int64_t"),
    **dict.fromkeys(("uint32", "fixed32"), "uint32_t"),
    **dict.fromkeys(("uint64", "fixed64"), "uint64_t"),
    **{name: name for name in ("bool", "float", "double")},
}
_STRINGS = dict.fromkeys(("string", "bytes"), "std::string")
_NOTHING, _INDEX, _ANYTHING = (), ("int",), ("...",)


class _Type(NamedTuple):
    """A message, enum or service. C++ nests none of them: `Outer.Inner` is `Outer_Inner`."""

    decl: Decl
    namespace: str
    name: str

    @property
    def qualified_name(self) -> str:
        return f"{self.namespace}::{self.name}" if self.namespace else self.name


def generated_names(decls: list[Decl], oneofs: Mapping[int, Decl]) -> Iterator[Decl]:
    """For the declarations of one file, in file order."""
    types: dict[str, _Type] = {}
    for decl in decls:
        if decl.kind in ("struct", "enum", "interface"):
            outer = types.get(decl.container)
            place = (outer.namespace, f"{outer.name}_") if outer else (decl.container.replace(".", "::"), "")
            types[f"{decl.container}.{decl.name}".lstrip(".")] = _Type(decl, place[0], place[1] + decl.name)
    for decl in decls:
        outer = types.get(decl.container)
        if decl.kind == "namespace":
            names = [*filter(None, decl.container.split(".")), decl.name][:32]
            yield from (
                _made(decl, "namespace", name, "::".join(names[:at])) for at, name in enumerate(names)
            )
        elif "extension" in decl.specifiers:
            container = outer.qualified_name if outer else decl.container.replace(".", "::")
            yield _made(decl, "field" if outer else "variable", decl.name, container)
        elif decl.kind in ("struct", "enum", "interface"):
            yield from _of_type(decl, types[f"{decl.container}.{decl.name}".lstrip(".")], outer)
        elif outer and decl.kind == "enumerator":
            yield from _of_value(decl, outer, types.get(outer.decl.container))
        elif outer and decl.kind == "method":
            yield from _of_method(decl, outer.qualified_name)
        elif outer and "oneof" in decl.specifiers:
            yield from _of_oneof(decl, outer.qualified_name)
        elif outer:
            yield from _of_field(decl, outer.qualified_name, types, oneofs.get(decl.offset))


def _made(
    origin: Decl, kind: str, name: str, container: str, type: str = "", params: tuple[str, ...] | None = None
) -> Decl:
    made = native_name(origin, name, container, "generated")
    made.kind, made.type, made.params = kind, type, params
    made.required = len(params) if params and params != _ANYTHING else 0
    return made


def _of_type(decl: Decl, own: _Type, outer: _Type | None) -> Iterator[Decl]:
    made = _made(decl, "enum" if decl.kind == "enum" else "class", own.name, own.namespace)
    made.bases = (_LIBRARY + "Message",) if decl.kind == "struct" else ()
    yield made
    if outer:
        yield _made(decl, "typedef", decl.name, outer.qualified_name, "::" + own.qualified_name)
    if decl.kind == "interface":
        yield from (_made(decl, "class", name, own.qualified_name) for name in ("Stub", "Service"))
        yield _made(decl, "method", "NewStub", own.qualified_name, "std::unique_ptr<Stub>", _ANYTHING)
    for suffix in ("_Name", "_Parse", "_IsValid") if decl.kind == "enum" else ():
        yield _made(decl, "function", own.name + suffix, own.namespace, "", _ANYTHING)
        if outer:
            yield _made(decl, "method", decl.name + suffix, outer.qualified_name, "", _ANYTHING)


def _of_value(decl: Decl, enum: _Type, message: _Type | None) -> Iterator[Decl]:
    yield _made(
        decl, "enumerator", f"{enum.name}_{decl.name}" if message else decl.name, enum.namespace, enum.name
    )
    if message:
        yield _made(decl, "field", decl.name, message.qualified_name, "::" + enum.qualified_name)


def _of_method(decl: Decl, service: str) -> Iterator[Decl]:
    for prefix in ("", "Async", "PrepareAsync"):
        yield _made(decl, "method", prefix + decl.name, f"{service}::Stub", "", _ANYTHING)
    yield _made(decl, "method", decl.name, f"{service}::Service", "", _ANYTHING)


def _of_oneof(decl: Decl, message: str) -> Iterator[Decl]:
    cases = _camel_case(decl.name) + "Case"
    yield _made(decl, "enum", cases, message)
    yield _made(decl, "enumerator", decl.name.upper() + "_NOT_SET", message, cases)
    yield _made(decl, "method", decl.name + "_case", message, cases, _NOTHING)
    yield _made(decl, "method", "clear_" + decl.name, message, "void", _NOTHING)


def _of_field(decl: Decl, message: str, types: Mapping[str, _Type], oneof: Decl | None) -> Iterator[Decl]:
    name = decl.name.lower() + "_" * (decl.name.lower() in KEYWORDS)
    written = decl.type.removesuffix("[]")
    held = _in_cpp(written, decl.container, types)
    value = held if written in _SCALARS else f"const {held}&"
    methods: list[tuple[str, str, tuple[str, ...]]] = [(f"clear_{name}", "void", _NOTHING)]
    if entry := re.fullmatch(r"map ?< ?(\w+) ?, ?([\w.]+) ?>", written):
        whole = f"{_LIBRARY}Map<{', '.join(_in_cpp(each, decl.container, types) for each in entry.groups())}>"
        methods += [(name, f"const {whole}&", _NOTHING), (f"mutable_{name}", whole + "*", _NOTHING)]
        methods += [(f"{name}_size", "int", _NOTHING)]
    elif written != decl.type:
        whole = f"{_LIBRARY}{'RepeatedField' if written in _SCALARS else 'RepeatedPtrField'}<{held}>"
        methods += [(name, f"const {whole}&", _NOTHING), (f"mutable_{name}", whole + "*", _NOTHING)]
        methods += [(name, value, _INDEX), (f"mutable_{name}", held + "*", _INDEX)]
        methods += [(f"{name}_size", "int", _NOTHING), (f"add_{name}", held + "*", _ANYTHING)]
        methods += [(f"set_{name}", "void", _ANYTHING)]
    else:
        methods += [
            (name, value, _NOTHING),
            (f"set_{name}", "void", _ANYTHING),
            (f"has_{name}", "bool", _NOTHING),
        ]
        if written not in _SCALARS:
            methods += [(f"mutable_{name}", held + "*", _NOTHING), (f"release_{name}", held + "*", _NOTHING)]
            methods += [(f"set_allocated_{name}", "void", _ANYTHING)]
    for accessor, result, params in methods:
        made = _made(decl, "method", accessor, message, result, params)
        made.specifiers += ("const",) * (accessor in (name, f"has_{name}", f"{name}_size"))
        yield made
    yield _made(decl, "field", f"k{_camel_case(decl.name)}FieldNumber", message, "int")
    if oneof:
        yield _made(
            decl, "enumerator", "k" + _camel_case(decl.name), message, _camel_case(oneof.name) + "Case"
        )


def _in_cpp(written: str, container: str, types: Mapping[str, _Type]) -> str:
    """A type of another file is left for C++ to look up, which it does much as the compiler would."""
    if known := _SCALARS.get(written) or _STRINGS.get(written):
        return known
    scopes = [] if written.startswith(".") else container.split(".")
    for depth in range(len(scopes), -1, -1):
        if found := types.get(".".join([*scopes[:depth], written.lstrip(".")])):
            return "::" + found.qualified_name
    return written.replace(".", "::")


def _camel_case(name: str) -> str:
    return re.sub(r"(?:^|_+|(?<=\d))([a-z]?)", lambda start: start[1].upper(), name)
