"""What the C++ standard library's containers, pointers and functions give, as its headers are not indexed.

Libraries that copy its names, such as Boost, Abseil and Thrust, are served by the same rules.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from xref.navigate.cfamily.tokens import word_set
from xref.navigate.cfamily.types import Deferred, Type

BOOL, INT, SIZE, STRING = Type("bool"), Type("int"), Type("size_t"), Type("std::string")
_ITERATOR = "std::iterator"

TYPE_NAMES = word_set(
    """array deque function list map multimap multiset optional pair queue set shared_ptr stack string
    string_view tuple unique_ptr unordered_map unordered_set vector weak_ptr"""
)

_GIVE_ELEMENT = word_set("front back top value value_or load emplace_back emplace_front")
_GIVE_ITERATOR = word_set(
    "begin end cbegin cend rbegin rend crbegin crend find lower_bound upper_bound erase"
)
_GIVE_POINTER = frozenset({"data", "get", "release"})
_GIVE_SIZE = frozenset({"size", "length", "count", "capacity", "use_count"})
_GIVE_BOOL = frozenset({"empty", "has_value", "contains", "expired"})
_INSERT = frozenset({"insert", "emplace", "try_emplace", "insert_or_assign"})
MEMBER_NAMES = (
    (_GIVE_ELEMENT | _GIVE_ITERATOR | _GIVE_POINTER | _GIVE_SIZE | _GIVE_BOOL | _INSERT)
    | {"at", "first", "second", "push_back", "pop_back", "push", "pop", "clear", "reserve", "resize", "reset"}
    | {"swap", "str", "c_str", "substr", "append", "lock", "unlock", "what", "store", "type", "value_type"}
)

_KEEP_FIRST_ARGUMENT = word_set(
    "forward ref cref as_const min max abs exchange next prev find find_if lower_bound upper_bound"
) | {"min_element", "max_element", "move"}
_MAKE_POINTER = word_set(
    "make_shared make_unique make_optional allocate_shared static_pointer_cast dynamic_pointer_cast"
) | {"const_pointer_cast"}


def _made(name: str, *arguments: Type | None) -> Type:
    return Type(name, None, tuple(map(Deferred.of, arguments)))


def _is_map(container: Type) -> bool:
    return container.last_name.lower().endswith("map") and len(container.arguments) > 1


def _like(container: Type, part: Type | None) -> Type | None:
    """A part of a constant container is constant."""
    return replace(part, const=True) if part and container.const and not part.pointers else part


def element_of(container: Type) -> Type | None:
    """What a loop over a container gives."""
    if container.name == STRING.name:
        return Type("char")
    if _is_map(container):
        return Type("std::pair", None, container.arguments[:2], const=container.const)
    return _like(container, container.argument(0))


def subscripted(container: Type) -> Type | None:
    return _like(container, container.argument(1)) if _is_map(container) else element_of(container)


def pointee_of(pointer: Type) -> Type | None:
    """What `*` and `->` give for a smart pointer, an optional or an iterator."""
    pointee = pointer.argument(0)
    return _like(pointer, pointee) if "optional" in pointer.name else pointee


def nested_type(owner: Type, name: str) -> Type | None:
    if name.endswith("iterator"):
        return _made(_ITERATOR, element_of(replace(owner, const=name.startswith("const_"))))
    if name in ("value_type", "reference", "const_reference", "element_type"):
        return element_of(owner)
    if name == "type":
        return owner.argument(1 if owner.last_name.startswith(("enable_if", "conditional")) else 0)
    return {"mapped_type": owner.argument(1), "key_type": owner.argument(0), "size_type": SIZE}.get(name)


def member_of(owner: Type, name: str) -> Type | None:
    """The type of a field, or of what a method returns."""
    if name in ("first", "second"):
        return _like(owner, owner.argument(name == "second"))
    if name in _GIVE_SIZE or (name == "find" and owner.name == STRING.name):
        return SIZE
    if name in _GIVE_BOOL:
        return BOOL
    if name in ("str", "substr"):
        return replace(STRING, temporary=True)
    if name in ("c_str", "what"):
        return Type("char", pointers=1, const=True)
    if name == "at":
        return subscripted(owner)
    if name in _GIVE_ITERATOR:
        return _made(_ITERATOR, element_of(owner))
    if name in _INSERT and (_is_map(owner) or owner.last_name.endswith("set")):
        return _made("std::pair", _made(_ITERATOR, element_of(owner)), BOOL)
    if name in ("lock", "shared_from_this"):
        return Type("std::shared_ptr", None, owner.arguments)
    is_value = name == "get" and owner.last_name in ("reference_wrapper", "future", "shared_future")
    if name in _GIVE_ELEMENT or is_value:
        return element_of(owner)
    element = owner.argument(0) if name in _GIVE_POINTER else None
    return element and element.pointing(1)


def result_of(name: str, explicit: Sequence[Deferred], argument: Callable[[int], Type | None]) -> Type | None:
    """What a free function returns. `argument` gives the type of the argument at a position."""
    if name in _KEEP_FIRST_ARGUMENT:
        first = argument(0)
        return first and replace(first, temporary=name == "move")
    if name in _MAKE_POINTER:
        pointee = explicit[0] if explicit else Deferred.of(argument(0))
        holder = "unique_ptr" if "unique" in name else "optional" if "optional" in name else "shared_ptr"
        return Type(f"std::{holder}", None, (pointee,), temporary=True)
    if name in ("make_pair", "make_tuple"):
        return _made(f"std::{name.removeprefix('make_')}", argument(0), argument(1))
    if name in ("get", "get_if", "any_cast", "declval") and explicit:
        if not explicit[0].text.isdigit():
            held = explicit[0].get()
        else:
            held = whole.argument(int(explicit[0].text)) if (whole := argument(0)) else None
        return held and held.pointing(name == "get_if")
    if name in _GIVE_ITERATOR and (container := argument(0)):
        return _made(_ITERATOR, element_of(container))
    return replace(STRING, temporary=True) if name == "to_string" else None
