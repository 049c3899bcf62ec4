"""From strands to the symbols and events of a timeline."""

from dataclasses import asdict, replace
from typing import NamedTuple

from xref.budget import Budget
from xref.history.diff import diff_lines
from xref.history.symbols.items import Item
from xref.history.symbols.pairing import Pair
from xref.languages.qualifiers import is_named
from xref.model import querytree as tree
from xref.model.facts import Located
from xref.model.history import Hunk
from xref.model.symbols import Symbol
from xref.model.timeline import Event, Timeline
from xref.query.names import NamePattern, name_parts
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has
from xref.timeline.strands import Step, Strand, StrandFinder
from xref.timeline.versions import lines_of


class Followed(NamedTuple):
    name: str
    """It may be qualified."""
    declared: Symbol | None = None
    """In the view that is asked. Its overloads and namesakes are then left out."""


def timeline(
    snapshot: Snapshot, wanted: Followed, views: list[str], limit: int | None, offset: int, budget: Budget
) -> Timeline:
    """`views` are the revisions in their order, and last perhaps "" for the working tree."""
    follower = _follower(snapshot, wanted.name, budget)
    done, meant = list[str](), None
    for view in views:
        if not follower.take(view):
            break
        done.append(view)
        if wanted.declared and view == snapshot.view.revision:
            meant = follower.at(wanted.declared.path, wanted.declared.line, wanted.declared.column)
    symbols = _with_declarations(
        [strand for strand in follower.strands if strand.is_named or strand is meant]
    )
    symbols = [strands for strands in symbols if meant is None or meant in strands]
    steps = sorted(
        ((step, number) for number, strands in enumerate(symbols) for step in _steps(*strands)),
        key=lambda each: (each[0].view, each[1]),
    )
    released = [each for each in steps if done[each[0].view]]
    page = released[offset:][:limit]
    more = offset + len(page) < len(released)
    found = Timeline(
        [_event(*each, done) for each in page],
        [strands[0].last.symbol() for strands in symbols],
        len(released),
        list(filter(None, done)),
        [] if more else [_event(*each, done) for each in steps[len(released) :]],
        more=more,
    )
    if len(done) == len(views):
        return found
    stop = views[len(done)] or "the working tree"
    return found.with_caveat(f"{budget.caveat} before {stop}; qualify the name, or give a glob of revisions")


def counterpart(snapshot: Snapshot, declared: Symbol, revision: str, budget: Budget) -> Symbol | None:
    follower = _follower(snapshot, declared.qualified_name, budget)
    follower.take(snapshot.view.revision)
    strand = follower.at(declared.path, declared.line, declared.column)
    return strand.last.symbol() if strand and follower.take(revision) and strand.is_in(1) else None


def _follower(snapshot: Snapshot, name: str, budget: Budget) -> StrandFinder:
    # Some names hold a separator, as the overloads in a table of operators do.
    views = snapshot.views
    declaring = views.reader.numbers(has(Field.NAME, name), "slot") if "." in name else ()
    hidden = views.slots_of_projects(snapshot.view.hidden)
    is_one_name = any(slot not in hidden for slot in declaring)
    pattern = NamePattern(tree.NameInRole("def", name), is_one_name=is_one_name)
    return StrandFinder(snapshot, pattern.last, lambda found: _fits(pattern, found), budget)


def _fits(pattern: NamePattern, found: Located) -> bool:
    """A class's name does not stand for its constructors."""
    decl = found.decl
    is_constructor = decl.kind == "method" and name_parts(decl.container)[-1] == decl.name
    if is_constructor and pattern.qualifiers[-1:] != [decl.name]:
        return False
    is_inside = pattern.fits_container(decl.container)
    return is_inside or (not pattern.is_from_top and is_named(found, "::".join(pattern.qualifiers)))


def _with_declarations(strands: list[Strand]) -> list[list[Strand]]:
    """The strands of each symbol: its definition's, then those of declarations that only it can have."""
    defined = [strand for strand in strands if strand.last.decl.role == "definition"]
    symbols = {strand: [strand] for strand in defined}
    owners: dict[object, set[Strand]] = {}
    for strand in defined:
        for sign in _signs(strand):
            owners.setdefault(sign, set()).add(strand)
    for strand in strands:
        if strand.last.decl.role != "definition":
            fitting = set[Strand]().union(*(owners.get(sign, ()) for sign in _signs(strand)))
            symbols.setdefault(fitting.pop() if len(fitting) == 1 else strand, []).append(strand)
    return [symbols[strand] for strand in strands if strand in symbols]


def _signs(strand: Strand) -> set[object]:
    """Each name and list of parameters that it has had. What other files cannot link to goes by its file."""
    return {
        (
            item.qualified_name,
            item.decl.params and tuple("".join(each.split()) for each in item.decl.params),
            "const" in item.decl.specifiers,
            item.file.path if "internal" in item.decl.specifiers else "",
        )
        for step in strand.steps
        for item in step.pair
        if item
    }


def _steps(main: Strand, *declarations: Strand) -> list[Step]:
    """A declaration is heard only where it says something that the definition does not."""
    steps = list(main.steps)
    for strand in declarations:
        for step in strand.steps:
            is_said = any(own.view == step.view and own.pair.change != "body" for own in steps)
            is_defined = main.is_in(step.view)
            if not is_said and (step.pair.change == "signature" or not is_defined):
                steps.append(step)
    return steps


def _event(step: Step, number: int, views: list[str]) -> Event:
    pair = step.pair
    fields = asdict(pair.item.symbol())
    if pair.old and pair.new:
        old = asdict(pair.old.symbol())
        fields |= {f"old_{name}": old[name] for name in ("path", "line", "qualified_name", "signature")}
    return Event(
        **fields,
        change=pair.change,
        revision=views[step.view],
        previous=views[step.view - 1] if step.view else None,
        symbol=number,
        hunks=[] if pair.change == "moved" else _hunks(pair),
    )


def _hunks(pair: Pair) -> list[Hunk]:
    def side(item: Item | None) -> tuple[int, list[str]]:
        first, lines = lines_of(item) if item else (1, [])
        return first - 1, lines

    (above_old, old), (above_new, new) = side(pair.old), side(pair.new)
    return [
        replace(
            hunk,
            old_start=hunk.old_start + above_old,
            new_start=hunk.new_start + above_new,
            lines=[
                replace(
                    line,
                    old_line=line.old_line and line.old_line + above_old,
                    new_line=line.new_line and line.new_line + above_new,
                )
                for line in hunk.lines
            ],
        )
        for hunk in diff_lines(old, new)
    ]
