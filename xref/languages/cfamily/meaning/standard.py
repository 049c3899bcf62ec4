"""What the standard library's containers, pointers, functions and traits give. Its headers are not indexed.

Sizes are those of a 64-bit Unix. Outside libraries that copy its names are served too.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from xref.languages.cfamily.keywords import word_set
from xref.languages.cfamily.meaning.types import (
    BOOL,
    INVALID,
    LVALUE,
    RVALUE,
    SIZE,
    Core,
    Kind,
    Lazy,
    Type,
    builtin,
    constant,
    known,
    outside,
)


class Relations(Protocol):
    def same(self, one: Type | None, other: Type | None) -> bool | None: ...

    def derives(self, derived: Type | None, base: Type | None) -> bool | None: ...

    def converts(self, source: Type | None, target: Type | None, is_explicit: bool) -> bool | None: ...


ALIASES = {
    **dict.fromkeys(("size_t", "uint64_t", "uintptr_t", "uintmax_t"), "unsigned long"),
    **dict.fromkeys(("ssize_t", "int64_t", "intptr_t", "intmax_t", "ptrdiff_t"), "long"),
    **{"int8_t": "signed char", "int16_t": "short", "int32_t": "int", "_Bool": "bool"},
    **{"uint8_t": "unsigned char", "uint16_t": "unsigned short", "uint32_t": "unsigned"},
}
SIZES = {
    **dict.fromkeys(("bool", "char", "signed char", "unsigned char"), 1),
    **dict.fromkeys(("short", "unsigned short"), 2),
    **dict.fromkeys(("int", "unsigned", "float"), 4),
    **dict.fromkeys(("long", "unsigned long", "long long", "unsigned long long", "double"), 8),
}
_FLOATS = word_set("float double") | {"long double"}
_STRING = outside("std::string")
_CHARACTERS = Type(builtin("char").core, 1, True)
_ITERATOR = "std::iterator"

TYPE_NAMES = word_set(
    """array deque function list map multimap multiset optional pair queue set shared_ptr stack string
    string_view tuple unique_ptr unordered_map unordered_set vector weak_ptr atomic initializer_list
    ostream istream stringstream ostringstream priority_queue complex"""
)
MAKERS = word_set("make_unique make_shared make_optional")
_GIVE_ELEMENT = word_set("front back top value value_or load emplace_back emplace_front")
_GIVE_ITERATOR = word_set(
    "begin end cbegin cend rbegin rend crbegin crend find lower_bound upper_bound erase"
)
_GIVE_POINTER = word_set("data get release")
_GIVE_SIZE = word_set("size length count capacity use_count")
_GIVE_BOOL = word_set("empty has_value contains expired")
_INSERT = word_set("insert emplace try_emplace insert_or_assign")
_KEEP_FIRST_ARGUMENT = word_set(
    "move forward ref cref as_const min max abs exchange next prev find find_if lower_bound upper_bound"
) | word_set("min_element max_element")
_CAST_POINTER = word_set("allocate_shared static_pointer_cast dynamic_pointer_cast const_pointer_cast")
FUNCTION_NAMES = (
    _KEEP_FIRST_ARGUMENT
    | MAKERS
    | _CAST_POINTER
    | word_set("make_pair make_tuple get swap to_string begin end copy fill sort")
    | word_set("sqrt exp log pow sin cos tan tanh floor ceil round fabs isnan isinf fma conj real imag")
)
"""Unqualified, these may mean the standard's own even where the tree has a namesake."""


def is_class(core: Core) -> bool:
    return core.name.startswith("std::") and (core.last_name in TYPE_NAMES or core.name == _ITERATOR)


def keeps_type_in_sums(core: Core) -> bool:
    return core.name in (_ITERATOR, "std::string", "std::complex")


def may_convert_itself(core: Core) -> bool:
    return not is_class(core) or core.last_name == "atomic"


def converts(target: Core, given: Type) -> bool | None:
    """Whether a value turns into a class from outside the tree by one of its constructors."""
    name, theirs = target.last_name, given.core
    if not is_class(target) or name == "optional":
        return None
    if name in ("string", "string_view"):
        is_text = given.pointers == 1 and theirs.name == "char"
        return is_text or (name == "string_view" and theirs.last_name == "string" and not given.pointers)
    if name == "function":
        return (
            True
            if theirs.kind == Kind.FUNCTION
            else None
            if given.is_object_of(Kind.CLASS, Kind.OUTSIDE) or theirs.name == "nullptr"
            else False
        )
    if name.endswith("_ptr"):
        return theirs.name == "nullptr" or (None if theirs.last_name.endswith("_ptr") else False)
    return None if theirs.last_name == name or name in ("atomic", "complex") else False


# Types and traits


def named_type(name: str, given: list[Lazy] | None, relations: Relations) -> Type | None:
    last = name.rpartition("::")[2]
    if last in ("cout", "cerr", "clog"):
        return outside("std::ostream").as_value(LVALUE)
    if last in ("true_type", "false_type"):
        return outside("std::integral_constant", BOOL, constant(int(last == "true_type")))
    if given is None or last.startswith("basic_"):
        return outside(name.replace("basic_", ""))
    core = Core(Kind.OUTSIDE, name, given)
    if last == "void_t":
        parts = [lazy.get() for lazy in given]
        return (
            INVALID
            if any(one and one.core.kind == Kind.INVALID for one in parts)
            else builtin("void")
            if all(parts)
            else None
        )
    if last == "bool_constant":
        return outside("std::integral_constant", BOOL, core.argument(0))
    if last.endswith("_t") and last[:-2] in _TRANSFORMS:
        return _TRANSFORMS[last[:-2]](core)
    test = last.removesuffix("_v")
    if test.startswith("is_"):
        if test == "is_same":
            holds = relations.same(core.argument(0), core.argument(1))
        elif test == "is_base_of":
            holds = relations.derives(core.argument(1), core.argument(0))
        elif test == "is_convertible":
            holds = relations.converts(core.argument(0), core.argument(1), False)
        elif test == "is_constructible" and len(given) == 2:
            holds = relations.converts(core.argument(1), core.argument(0), True)
        else:
            holds = _test(test, core.argument(0))
        value = None if holds is None else constant(int(holds))
        return value if test != last else outside("std::integral_constant", BOOL, value)
    return Type(core)


def _test(name: str, subject: Type | None) -> bool | None:
    if subject is None or not subject.sure or subject.core.kind not in (Kind.BUILTIN, Kind.CLASS, Kind.ENUM):
        is_known = subject is not None and subject.sure and (subject.pointers > 0 or is_class(subject.core))
        if subject is None or not is_known:
            return None
    core, is_object = subject.core, not subject.pointers and not subject.reference
    is_number = is_object and core.kind == Kind.BUILTIN and core.name in SIZES
    return {
        "is_arithmetic": is_number,
        "is_integral": is_number and core.name not in _FLOATS,
        "is_floating_point": is_number and core.name in _FLOATS,
        "is_unsigned": is_number and core.name.startswith(("unsigned", "bool")),
        "is_signed": is_number and not core.name.startswith(("unsigned", "bool")),
        "is_void": is_object and core.name == "void",
        "is_enum": is_object and core.kind == Kind.ENUM,
        "is_class": is_object and core.kind in (Kind.CLASS, Kind.OUTSIDE),
        "is_pointer": subject.pointers > 0 and not subject.reference,
        "is_reference": bool(subject.reference),
        "is_const": is_object and subject.const,
    }.get(name)


def _truth(trait: Core) -> bool | None:
    test = trait.argument(0)
    return (
        bool(test.core.value)
        if test and test.sure and isinstance(test.core.value, int) and test.core.kind == Kind.VALUE
        else None
    )


def _conditional(trait: Core) -> Type | None:
    if (holds := _truth(trait)) is not None:
        return trait.argument(1 if holds else 2)
    likely = trait.argument(1) or trait.argument(2)
    return likely and likely.provided(False)


def _enable_if(trait: Core) -> Type | None:
    holds = _truth(trait)
    result = trait.argument(1) if len(trait.arguments or ()) > 1 else builtin("void")
    return INVALID if holds is False else result if holds else result and result.provided(False)


def _of_first(change: Callable[[Type], Type]) -> Callable[[Core], Type | None]:
    def transform(trait: Core) -> Type | None:
        subject = trait.argument(0)
        return change(subject) if subject and subject.core.kind != Kind.VARIABLE else None

    return transform


_TRANSFORMS: dict[str, Callable[[Core], Type | None]] = {
    "conditional": _conditional,
    "enable_if": _enable_if,
    **dict.fromkeys(("decay", "remove_cvref"), _of_first(Type.decayed)),
    **dict.fromkeys(("remove_cv", "remove_const"), _of_first(lambda one: one.with_const(False))),
    **dict.fromkeys(("type_identity", "remove_volatile", "common_type"), _of_first(lambda one: one)),
    "remove_reference": _of_first(lambda one: one.pointing(0)),
    "remove_pointer": _of_first(lambda one: one.pointing(-bool(one.pointers))),
    "add_pointer": _of_first(lambda one: one.pointing(1)),
    "add_const": _of_first(lambda one: one.with_const(True)),
}


def member_type(owner: Type, name: str) -> Type | None:
    """What `owner::name` is: a type, or a constant."""
    core = owner.core
    if core.last_name == "integral_constant":
        return core.argument(1) if name == "value" else owner if name == "type" else None
    if name == "type":
        return _TRANSFORMS[core.last_name](core) if core.last_name in _TRANSFORMS else None
    if name.endswith("iterator"):
        return outside(_ITERATOR, element_of(owner.with_const(name.startswith("const_"))))
    if name in ("value_type", "reference", "const_reference", "element_type"):
        return element_of(owner)
    if name in ("size_type", "npos"):
        return SIZE if name == "size_type" else SIZE.as_value(RVALUE)
    return core.argument(name == "mapped_type") if name in ("mapped_type", "key_type") else None


# Containers and pointers


def _is_map(container: Type) -> bool:
    return container.core.last_name.lower().endswith("map") and len(container.core.arguments or ()) > 1


def _like(container: Type, part: Type | None) -> Type | None:
    """A part of a constant container is constant. Of another library's container, the part is a guess."""
    is_standard = container.core.name.startswith("std::")
    return part and part.with_const(container.const or part.const).provided(is_standard)


def element_of(container: Type) -> Type | None:
    if container.core.last_name in ("string", "string_view"):
        return builtin("char")
    if _is_map(container):
        return _like(container, Type(Core(Kind.OUTSIDE, "std::pair", (container.core.arguments or ())[:2])))
    return _like(container, container.core.argument(0))


def subscripted(container: Type) -> Type | None:
    if container.core.last_name.endswith("_ptr") and (held := container.core.argument(0)):
        return Type(held.core, held.pointers - bool(held.pointers), held.const)
    return _like(container, container.core.argument(1)) if _is_map(container) else element_of(container)


def pointee_of(pointer: Type) -> Type | None:
    """What `*` and `->` give for a smart pointer, an optional or an iterator."""
    return _like(
        pointer if "optional" in pointer.core.name else pointer.with_const(False), pointer.core.argument(0)
    )


def emplaced(container: Type, method: str) -> Type | None:
    return container.core.argument(0) if method.startswith("emplace") and not _is_map(container) else None


def inserted(container: Type, method: str) -> Type | None:
    return element_of(container) if method.startswith(("push", "insert", "emplace")) else None


def field_type(owner: Type, name: str) -> Type | None:
    return _like(owner, owner.core.argument(name == "second")) if name in ("first", "second") else None


def method_result(owner: Type, name: str) -> Type | None:
    result = _method_result(owner, name)
    is_part = name == "at" or name in _GIVE_ELEMENT
    return result and result.as_value(LVALUE if is_part else RVALUE).provided(owner.sure)


def _method_result(owner: Type, name: str) -> Type | None:
    core = owner.core
    is_text = core.last_name in ("string", "string_view")
    if core.last_name == "numeric_limits":
        return core.argument(0)
    if name in _GIVE_SIZE or (is_text and "find" in name):
        return SIZE
    if name in _GIVE_BOOL:
        return BOOL
    if name == "str" or (is_text and name in ("substr", "append", "assign")):
        return Type(core) if is_text else _STRING
    if name in ("c_str", "what") or (is_text and name == "data"):
        return _CHARACTERS
    if name == "at":
        return subscripted(owner)
    if name in _GIVE_ITERATOR:
        return outside(_ITERATOR, element_of(owner.with_const(owner.const or name[0] == "c")))
    if name in _INSERT and (_is_map(owner) or core.last_name.endswith("set")):
        return outside("std::pair", outside(_ITERATOR, element_of(owner)), BOOL)
    if name in ("lock", "shared_from_this"):
        return Type(Core(Kind.OUTSIDE, "std::shared_ptr", core.arguments))
    if name in _GIVE_ELEMENT or (
        name == "get" and core.last_name in ("reference_wrapper", "future", "shared_future")
    ):
        return element_of(owner)
    element = (element_of(owner) if name == "data" else pointee_of(owner)) if name in _GIVE_POINTER else None
    return element and element.pointing(not (element.pointers and core.last_name == "unique_ptr"))


def function_result(name: str, explicit: Sequence[Lazy], arguments: Sequence[Lazy]) -> Type | None:
    first = arguments[0] if arguments else known(None)
    if name in _KEEP_FIRST_ARGUMENT:
        kept = (explicit[0] if explicit and name in ("min", "max") else first).get()
        return kept and kept.as_value(RVALUE if name == "move" else kept.category or LVALUE)
    if name in MAKERS or name in _CAST_POINTER:
        holder = "unique_ptr" if "unique" in name else "optional" if "optional" in name else "shared_ptr"
        return Type(
            Core(Kind.OUTSIDE, f"std::{holder}", [explicit[0] if explicit else first]), category=RVALUE
        )
    if name in ("make_pair", "make_tuple"):
        parts = [(given := lazy.get()) and given.decayed() for lazy in arguments]
        return outside(f"std::{name.removeprefix('make_')}", *parts).as_value(RVALUE)
    if name in ("get", "get_if", "any_cast", "declval") and explicit:
        held, whole = explicit[0].get(), first.get()
        if held is not None and held.core.kind == Kind.VALUE:
            position = held.core.value
            is_array = whole is not None and whole.core.last_name == "array"
            held = (
                whole.core.argument(0 if is_array else position)
                if whole and isinstance(position, int)
                else None
            )
        return held and (held.as_result() if name == "declval" else held.pointing(name == "get_if", LVALUE))
    if name in _GIVE_ITERATOR and (container := first.get()):
        return container if container.pointers else outside(_ITERATOR, element_of(container)).as_value(RVALUE)
    return _STRING.as_value(RVALUE) if name == "to_string" else None
