"""The clauses that choose whole files without reading their text."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from xref.errors import BadInput, NotFound
from xref.languages.detection import may_be_cpp
from xref.query import tree, values
from xref.query.clauses import BY_RECORD, Clause
from xref.query.keys import Candidates, Domain, records_of, select
from xref.store.filters import Field, Filter
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix

PathTest = Callable[[str], object]


class FieldClause(Clause):
    def __init__(self, snapshot: Snapshot, where: Filter) -> None:
        super().__init__(snapshot)
        self.where = where

    def _ask(self, domain: Domain) -> Candidates:
        keys = select(self.snapshot, self.where, domain)
        return Candidates(keys, keys)


class PathClause(Clause):
    cost = BY_RECORD

    def __init__(self, snapshot: Snapshot, fits: PathTest) -> None:
        super().__init__(snapshot)
        self._fits = fits

    def _ask(self, domain: Domain) -> Candidates:
        keys = {record.key for record in records_of(self.snapshot, domain) if self._fits(record.path)}
        return Candidates(keys, keys)


class CppClause(Clause):
    """C++, and the headers that could be either C or C++."""

    cost = BY_RECORD

    def _ask(self, domain: Domain) -> Candidates:
        snapshot, overrides = self.snapshot, self.snapshot.meta.syntax.languages
        taken_for_c = records_of(snapshot, select(snapshot, has(Field.LANGUAGE, "c"), domain))
        headers = {each.key for each in taken_for_c if may_be_cpp(each.path, each.language, overrides)}
        keys = select(snapshot, has(Field.LANGUAGE, "cpp"), domain) | headers
        return Candidates(keys, keys)


def file_clause(snapshot: Snapshot, node: tree.FileFilter, case_sensitive: bool) -> Clause:
    match node.name:
        case "path":
            return PathClause(snapshot, path_test(node, case_sensitive))
        case "lang" if values.language_named(node.value) == "cpp":
            return CppClause(snapshot)
        case "lang":
            return FieldClause(snapshot, has(Field.LANGUAGE, values.language_named(node.value)))
        case "rev":
            raise BadInput(
                "rev: holds for the whole query; write it beside the other terms, as in `a rev:v1|v2`"
            )
        case "sha256":
            return FieldClause(snapshot, has_prefix(Field.SHA256, node.value.lower()))
    return FieldClause(snapshot, has(Field.PROJECT, *projects_meant(snapshot, node)))


def projects_meant(snapshot: Snapshot, node: tree.FileFilter) -> list[str]:
    """Those of a `project:`, which takes a name, a group or a glob."""
    projects = snapshot.meta.projects
    if not projects:
        raise BadInput(f"{tree.to_text(node)} cannot match, as this index has no projects; use path: instead")
    if node.value in projects:
        return [node.value]
    groups = snapshot.meta.members
    fitting = groups.get(node.value) or [name for name in projects if fnmatchcase(name, node.value)]
    return fitting or values.refuse(node.name, node.value, [*projects, *groups])


def within_clause(snapshot: Snapshot, within: tuple[str, ...]) -> Clause:
    """These files, and all that lies in these folders."""
    if len(within) == 1 and (record := snapshot.find_file(within[0])):
        return FieldClause(snapshot, has(Field.OWNER, record.path))
    folders = tuple(f"{path}/" for path in within)
    places = (
        where for path in within for where in (has_prefix(Field.OWNER, f"{path}/"), has(Field.OWNER, path))
    )
    if not any(snapshot.files(where, 1) for where in places):
        raise NotFound(f"{within[0]} is not in the index; give a file or folder from the root of the tree")
    return PathClause(snapshot, lambda path: f"{path}/".startswith(folders))


def path_test(node: tree.FileFilter, case_sensitive: bool) -> PathTest:
    """A substring is sought with a slash put before the path, so that `/cuda/` is a whole folder name."""
    if node.is_regex or "*" in node.value or "?" in node.value:
        from xref.query.regexes import compile_regex

        regex = compile_regex(node.value if node.is_regex else _glob_as_regex(node.value), case_sensitive)
        # Each call of RE2 costs as much as many plain tests, so a glob's longest fixed part goes first.
        fixed = "" if node.is_regex else max(re.split(r"[*?/]|\[.*?\]|^\.", node.value), key=len).casefold()
        return lambda path: fixed in path.casefold() and regex.search(path.encode())
    wanted = node.value[1:] if node.value.startswith("./") else node.value
    if case_sensitive:
        return lambda path: wanted in f"/{path}"
    wanted = wanted.casefold()
    return lambda path: wanted in f"/{path.casefold()}"


def _glob_as_regex(glob: str) -> str:
    """A glob starts at any folder, or at the root if it starts with a slash, and must reach the path's end.
    One that ends in `/` or `/*` takes all that lies below."""
    spelled = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    start = "^" if glob.startswith(("/", "./")) else "(?:^|/)"
    tokens = re.findall(r"(?s)\*\*/|\*\*|\[\w[\w-]*\]|.", glob.removeprefix("./").lstrip("/"))
    body = "".join(
        spelled.get(token) or (token if len(token) > 1 else f"\\x{{{ord(token):x}}}") for token in tokens
    )
    return start + body + ("" if glob.endswith(("/", "/*")) else "$")
