"""Code that a build generates is mostly not in the tree. The file that it is made from stands in for it."""

from msgspec.structs import replace

from xref.model.facts import Located

_SOURCE_ENDING = ".proto"
_HEADER_ENDINGS = (".grpc.pb.h", ".pb.h", ".proto.h")
_ENDINGS = (*_HEADER_ENDINGS, ".grpc.pb.cc", ".pb.cc")


def source_of(path: str) -> str | None:
    """What a file of this name is generated from."""
    ending = next((ending for ending in _ENDINGS if path.endswith(ending)), None)
    return path.removesuffix(ending) + _SOURCE_ENDING if ending else None


def headers_of(path: str) -> list[str]:
    stem = path.removesuffix(_SOURCE_ENDING)
    return [stem + ending for ending in _HEADER_ENDINGS] if stem != path else []


def is_generated_from(path: str, source: str) -> bool:
    """By name alone, since a build writes to a folder of its own."""
    return source_of(path.rpartition("/")[2]) == source.rpartition("/")[2]


def stand_in(native: Located) -> Located:
    """A native name as the definition that the generated code would have."""
    return Located(native.path, native.key, "cpp", replace(native.decl, role="definition"))


def is_stand_in(located: Located) -> bool:
    return "generated" in located.decl.specifiers and located.path.endswith(_SOURCE_ENDING)


def with_stand_ins(found: list[Located]) -> list[Located]:
    """Declarations, with stand-ins in place of the names that generated code has but the tree does not."""
    if not any(map(is_stand_in, found)):
        return found
    present = {
        (source.rpartition("/")[2], one.decl.container, one.decl.name)
        for one in found
        if (source := source_of(one.path))
    }
    return [
        stand_in(one) if is_stand_in(one) else one
        for one in found
        if not is_stand_in(one)
        or (one.path.rpartition("/")[2], one.decl.container, one.decl.name) not in present
    ]
