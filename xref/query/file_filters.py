"""The clauses that choose whole files without reading their text."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from xref.errors import BadInput, NotFound
from xref.model import querytree as tree
from xref.query import values
from xref.query.clauses import BY_RECORD, BY_TERM, Clause
from xref.query.keys import EVERYTHING, Candidates, Domain, all_of, any_of
from xref.query.regexes import compile_regex
from xref.query.trigrams import needed_by_regex
from xref.store import paths
from xref.store.attributes import MAY_BE_CPP
from xref.store.filesets import Fitting, Listed, select
from xref.store.filters import AllOf, AnyOf, Field, Filter, Has
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix

PathTest = Callable[[str], object]


class FieldClause(Clause):
    def __init__(self, snapshot: Snapshot, where: Filter, cost: int = BY_TERM) -> None:
        super().__init__(snapshot)
        self.where, self.cost = where, cost

    def _ask(self, domain: Domain) -> Candidates:
        files = select(self.snapshot, self.where, domain)
        return Candidates(files, files)


class PathClause(Clause):
    """The engine narrows by `where`, and the records decide."""

    cost = BY_RECORD

    def __init__(self, snapshot: Snapshot, where: Filter, fits: PathTest) -> None:
        super().__init__(snapshot)
        self._where, self._fits = where, fits

    def _ask(self, domain: Domain) -> Candidates:
        fitting = Fitting(self.snapshot, lambda record: self._fits(record.path))
        files = select(self.snapshot, self._where, domain) & fitting
        return Candidates(files, files)


class KeysClause(Clause):
    cost = BY_RECORD

    def __init__(self, snapshot: Snapshot, keys: set[int]) -> None:
        super().__init__(snapshot)
        self._files = Listed(keys)

    def _ask(self, domain: Domain) -> Candidates:
        files = self._files if domain is None else self._files & domain
        return Candidates(files, files)


def file_clause(snapshot: Snapshot, node: tree.FileFilter, case_sensitive: bool) -> Clause:
    match node.name:
        case "path":
            return _path_clause(snapshot, node, case_sensitive)
        case "lang" if values.language_named(node.value) == "cpp":
            # With the headers that could be either C or C++.
            either = AnyOf((has(Field.LANGUAGE, "cpp"), has(Field.FLAG, MAY_BE_CPP)))
            return FieldClause(snapshot, either, BY_RECORD)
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
    where = AnyOf((has(Field.OWNER, *within), *map(paths.under, within)))
    if not snapshot.files(where, 1):
        raise NotFound(f"{within[0]} is not in the index; give a file or folder from the root of the tree")
    return FieldClause(snapshot, where, BY_RECORD)


def _path_clause(snapshot: Snapshot, node: tree.FileFilter, case_sensitive: bool) -> Clause:
    fits, value = path_test(node, case_sensitive), node.value
    if node.is_regex:
        return PathClause(snapshot, _of_path(needed_by_regex(value)), fits)
    if re.fullmatch(r"\*[-.\w]+", value, re.ASCII):
        text = value[1:] + paths.END
    elif "*" in value or "?" in value:
        fixed = re.split(r"\*\*/|[*?]|\[\w[\w-]*\]", value.removeprefix("./").lstrip("/"))
        return PathClause(snapshot, all_of(paths.holding(Field.PATH_TEXT, one) for one in fixed if one), fits)
    else:
        text = value[1:] if value.startswith("./") else value
    where = paths.holding(Field.PATH_TEXT, text)
    if case_sensitive or len(text) > paths.LONGEST_TEXT or paths.END in value:
        return PathClause(snapshot, where, fits)
    return FieldClause(snapshot, where, BY_RECORD)


def _of_path(grams: Filter) -> Filter:
    """What a filter asks of a chunk's text, asked of the path."""
    if isinstance(grams, AllOf | AnyOf):
        return (all_of if isinstance(grams, AllOf) else any_of)(map(_of_path, grams.parts))
    assert isinstance(grams, Has)
    run = grams.terms[0].encode("latin-1")
    return paths.holding_bytes(Field.PATH_TEXT, run) if len(run) == 3 else EVERYTHING


def path_test(node: tree.FileFilter, case_sensitive: bool) -> PathTest:
    """A substring is sought with a slash put before the path, so that `/cuda/` is a whole folder name."""
    if node.is_regex or "*" in node.value or "?" in node.value:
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
