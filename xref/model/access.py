"""Who may read which project. `readers` in the settings close a project, and all others are open."""

from collections.abc import Mapping

from msgspec import Struct

GROUP = "group:"
TOKEN_PREFIX = "xref_"
"""How every personal token starts."""

Rules = Mapping[str, tuple[str, ...]]
"""The readers of each closed project."""

# A file is linked once more for each of these that matters to it.
_MOST_AUDIENCES = 4


class User(Struct, frozen=True):
    name: str = ""
    """Empty for someone who has not signed in."""
    groups: frozenset[str] = frozenset()


NOBODY = User()


def fault_of_reader(reader: str) -> str:
    """Why this can be no entry of `readers`. Empty if it can."""
    name = reader.removeprefix(GROUP)
    if not name or name != name.strip() or not name.isprintable():
        return "a name cannot be empty, start or end with a space, or hold a control character"
    if "," in name:
        return "a name cannot hold a comma; give each its own quotes"
    if "*" in name:
        return "names are not patterns; leave `readers` out to open a project to all"
    if name == reader and ":" in name:
        return f"a user's name cannot hold a colon; write a group as {GROUP}NAME"
    return ""


def hidden_from(user: User, rules: Rules) -> frozenset[str]:
    names = {GROUP + group for group in user.groups}
    if not user.name.startswith(GROUP):
        names.add(user.name)
    return frozenset(project for project, readers in rules.items() if names.isdisjoint(readers))


def hidden_from_some(project: str, rules: Rules) -> frozenset[str]:
    """The projects that not every reader of this one is sure to read."""
    if project not in rules:
        return frozenset(rules)
    own = set(rules[project])
    return frozenset(other for other, readers in rules.items() if not own.issubset(readers))


def audiences(rules: Rules) -> dict[str, frozenset[str]]:
    """`hidden_from_some` for each closed project, and under "" for the open ones. It is all that stored
    facts and links take from the rules, so a new reader seldom changes it."""
    return {project: hidden_from_some(project, rules) for project in ("", *rules)} if rules else {}


def linked_for(project: str, every: Mapping[str, frozenset[str]]) -> list[frozenset[str]]:
    """The sets of hidden projects for which a project's links are stored. `every` are the `audiences`."""
    distinct = set(every.values()) - {frozenset()}
    if len(distinct) > _MOST_AUDIENCES:
        distinct &= {every.get(project, every[""])}
    return sorted((hidden for hidden in distinct if project not in hidden), key=sorted)
