"""Where a kernel is launched: by name, or by way of a local pointer or a parameter.

An indirect launch is listed where the kernel is handed over, since the `<<<` itself serves many kernels.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from xref.budget import Budget
from xref.declarations.space import execution_space
from xref.languages import brackets
from xref.languages.binding import Binding
from xref.languages.python_launches import launch_config
from xref.languages.source import Source
from xref.model.facts import Located
from xref.model.links import Link, Meaning, Way
from xref.model.symbols import Launch, Reference
from xref.navigate.links.search import Use
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import is_under
from xref.navigate.references import EVERY_USE, Narrowing, UseFinder
from xref.store.filters import Field
from xref.store.snapshot import key_in
from xref.store.terms import has

_REACH = 2048
_MOST_CALLEES = 4
_ASSIGNED = re.compile(rb"(?<![\w.>])(\w+)\s*=(?!=)")


def launches_of(
    navigator: Navigator, budget: Budget, subject: Subject, narrowing: Narrowing = EVERY_USE
) -> Iterator[Launch]:
    launches = _launches(navigator, budget, subject, narrowing.within)
    return (one for one in launches if narrowing.certain in (None, one.confidence == "resolved"))


def _launches(navigator: Navigator, budget: Budget, subject: Subject, within: str) -> Iterator[Launch]:
    workspace = navigator.workspace
    is_kernel = any(execution_space(workspace.snapshot, one) == "global" for one in subject.binding.found)
    roles = ["launch", "use", "address"] if is_kernel else ["launch"]
    subject = _with_primary_template(navigator, subject)
    finder = UseFinder(navigator, budget, subject, Narrowing(within, roles))
    for use in finder.uses():
        source = workspace.source_around(use.path, use.offset)
        if use.role == "launch":
            yield _launch(finder.reference(use), _config(source, use.offset - source.base))
        elif (config := indirect_config(navigator, source, use.offset - source.base)) is not None:
            yield _launch(finder.reference(use._replace(certain=False)), config)
    if not subject.language and not subject.qualifier:
        for source, offset in _launched_locals(navigator, budget, subject.name):
            if is_under(source.path, within):
                link = Link(source.base + offset, subject.name, "launch", Way.SPELLED, Meaning())
                use = Use(source.path, source.key, source.language, link, False)
                yield _launch(finder.reference(use), source.launches[offset])


def indirect_config(navigator: Navigator, source: Source, offset: int) -> str | None:
    """If the name at an offset is stored in a local or passed on, and launched from there: how."""
    config = _through_local(source, offset)
    return _through_parameter(navigator, source, offset) if config is None else config


def _config(source: Source, offset: int) -> str:
    if source.language == "python" and (name := source.name_at(offset)):
        return launch_config(source.text, source.masked, name[1]) or ""
    return source.launches.get(offset, "")


def _launch(reference: Reference, config: str) -> Launch:
    fields = {name: getattr(reference, name) for name in Reference.__dataclass_fields__}
    return replace(Launch(**fields, config=config), role="launch")


def _with_primary_template(navigator: Navigator, subject: Subject) -> Subject:
    """`kernel<T><<<...>>>` names the template, and may mean any of its specialisations."""
    found = subject.binding.found
    if not found or "specialization" not in found[0].decl.specifiers:
        return subject
    family = navigator.workspace.symbols(subject.name, [found[0].decl.container])
    primaries = [one for one in family if one.decl.template_params and one not in found]
    return replace(subject, binding=Binding([*found, *primaries])) if primaries else subject


def _launched_locals(navigator: Navigator, budget: Budget, name: str) -> Iterator[tuple[Source, int]]:
    """Launches of a pointer or parameter of this name, which references by name leave out."""
    workspace = navigator.workspace
    for key in workspace.snapshot.keys(has(Field.LOCAL, name)):
        if budget.spent():
            return
        for record in workspace.snapshot.files(key_in([key])):
            if record.language in ("cuda", "hip", "cpp"):
                for source in workspace.sources_with(record, name):
                    for offset in _launches_named(source, name, 0, len(source.text)):
                        yield from [(source, offset)] if source.local_at(name, offset) else ()


def _launches_named(source: Source, name: str, start: int, end: int) -> list[int]:
    inside = (offset for offset in source.launches if start <= offset < end)
    return [
        at for at in inside if (span := source.name_at(at)) and source.text[slice(*span)] == name.encode()
    ]


def _through_local(source: Source, offset: int) -> str | None:
    near = max(offset - _REACH, 0)
    statement = max(near, *(source.masked.rfind(mark, near, offset) + 1 for mark in (b";", b"{", b"}")))
    for assigned in _ASSIGNED.finditer(source.masked, statement, offset):
        name = assigned[1].decode()
        if local := source.local_at(name, assigned.start()):
            for at in _launches_named(source, name, offset, local.visible_to):
                if source.local_at(name, at) is local:
                    return source.launches[at]
    return None


def _through_parameter(navigator: Navigator, source: Source, offset: int) -> str | None:
    opening = brackets.enclosing_bracket(source.masked, offset)
    if opening is None:
        return None
    end = brackets.skip_space_back(source.masked, opening)
    if source.masked.endswith(b">", 0, end):
        end = brackets.before_template_arguments(source.masked, end) or end
    start = brackets.word_start(source.masked, end)
    given = brackets.arguments(source.masked, opening)
    position = next((number for number, span in enumerate(given) if offset < span[1]), None)
    if start == end or position is None:
        return None
    callees = [one for one in navigator.bind(source, start, end).found if one.decl.role == "definition"]
    configs = (_parameter_config(navigator, callee, position) for callee in callees[:_MOST_CALLEES])
    return next((config for config in configs if config is not None), None)


def _parameter_config(navigator: Navigator, callee: Located, position: int) -> str | None:
    """How a function or macro launches the parameter at a position, if it does."""
    source = navigator.workspace.source(callee.path, callee.decl.line)
    start, end = callee.decl.offset - source.base, callee.decl.end - source.base
    parameters = brackets.arguments(source.masked, source.masked.find(b"(", start, end), position + 1)
    if position >= len(parameters):
        return None
    first, last = parameters[position]
    names = (local.decl.name for local in source.locals if first <= local.decl.offset < last)
    launched = (at for name in names for at in _launches_named(source, name, last, end))
    return next((source.launches[at] for at in launched), None)
