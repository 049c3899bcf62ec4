"""How the JVM names the C function behind a native method."""

import re

from xref.model.facts import Decl

PREFIX = "Java_"
ANY_CLASS = "L;"

_ESCAPES = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}
# The patterns are compiled on first use, since every jump imports this module.
# An underscore before 0, 1 or 2 is the escape of a name's first character.
_OVERLOADED = r"(Java_.+?)__(?![012])(.*)"
_ESCAPE = r"_0[0-9a-f]{4}|_[123]?"
_ROW = r"([\w$]+)\((.*)\).+"
_DESCRIPTOR = r"(\[*)(?:L(?:[^;]*[/$])?([^;/$]*);|([ZBCSIJFD]))"
_PRIMITIVES = dict(
    zip(["boolean", "byte", "char", "short", "int", "long", "float", "double"], "ZBCSIJFD", strict=True)
)


def function_name(class_path: str, method: str) -> str:
    """For a class such as `org/lib/Outer$Inner`."""
    return PREFIX + re.sub(r"[^A-Za-z0-9]", lambda char: _escaped(char[0]), f"{class_path}/{method}")


def _escaped(char: str) -> str:
    units = char.encode("utf-16-be").hex()
    return _ESCAPES.get(char) or "".join(f"_0{units[at : at + 4]}" for at in range(0, len(units), 4))


def split_function_name(name: str) -> tuple[str, str | None]:
    """The name without the suffix that tells overloads apart, and the parameters that this describes."""
    if not (found := re.fullmatch(_OVERLOADED, name)):
        return name, None
    plain = {escape: char for char, escape in _ESCAPES.items()}
    return found[1], re.sub(_ESCAPE, lambda each: plain.get(each[0]) or chr(int(each[0][2:], 16)), found[2])


def split_row(registered: str) -> tuple[str, str] | None:
    """The method and the parameters of a row for `RegisterNatives`, which rules name like `add(II)I`."""
    found = re.fullmatch(_ROW, registered)
    return (found[1], found[2]) if found else None


def descriptor(written: str, *, is_kotlin: bool) -> str:
    """That of a parameter's type. A class goes by its last name, since imports decide its package."""
    if is_kotlin and (array := re.fullmatch(r"Array<(?:out |in )?(.*)>\??", written)):
        return "[" + descriptor(array[1].rstrip("?") + "?", is_kotlin=True)
    if not (found := re.match(r"(?:\w+\.)*(\w+)", written)):
        return ANY_CLASS
    name = found[1]
    if not is_kotlin:
        return "[" * written.rpartition(">")[2].count("[") + _PRIMITIVES.get(name, f"L{name};")
    if name.endswith("Array") and (element := _PRIMITIVES.get(name.removesuffix("Array").lower())):
        return "[" + element
    primitive = _PRIMITIVES.get(name.lower())
    is_renamed = name == "Any" or (primitive and written.endswith("?"))
    return ANY_CLASS if is_renamed else primitive or f"L{name};"


def fitting(overloads: list[Decl], parameters: str) -> list[Decl]:
    """Those native names of a class's methods that take these parameters. A type variable stands for its
    bound, which is not known, so the names of classes count only if some overload has them all."""
    given = [
        arrays + (primitive or f"L{name};") for arrays, name, primitive in re.findall(_DESCRIPTOR, parameters)
    ]

    def erased(types: list[str] | tuple[str, ...]) -> list[str]:
        return [re.sub(r"L.*", ANY_CLASS, each) for each in types]

    alike = [one for one in overloads if erased(one.params or ()) == erased(given)]
    return [one for one in alike if list(one.params or ()) == given] or alike
