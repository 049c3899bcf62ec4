"""Extraction for C, C++, CUDA and HIP, and for the dialects that are respelled as C++.

No preprocessor runs, so the grammar is given only what it can take. Each of these steps keeps offsets:

1. `directives` reads macros and includes, and blanks every directive. `arms` settles the `#if` arms that
   split a construct, and `openers` writes out the namespaces that macros open.
2. `statements` cuts files, namespaces and classes into declarations by their brackets. `bodies` picks the
   declarations out of function bodies.
3. `tokens` and `blanking` take the attribute macros out of one head, by shape.
4. tree-sitter parses that head, and `declarators`, `typeheads` and `parameters` read the tree. Heads recur
   a great deal, so `grammar` remembers them and `sharing` lets similar ones use one parse.
5. `members` and `records` turn the results into facts, which `collector` holds.
6. `expansion` adds the names that macros declare, and `needs` notes what only other files can tell. Given the
   answers, its surroundings, a file is read again in just the same way.
"""

from bisect import bisect_right
from operator import attrgetter

from xref.languages import conditions, rules
from xref.languages.cfamily.items import arms
from xref.languages.cfamily.items.bodies import BodyScanner
from xref.languages.cfamily.items.collector import Collector, Enclosure, OutOfSteps
from xref.languages.cfamily.items.dialects import respelled
from xref.languages.cfamily.items.directives import Directives, scan_directives, without_directives
from xref.languages.cfamily.items.homes import Homes
from xref.languages.cfamily.items.known import KnownMacros
from xref.languages.cfamily.items.needs import MacroPass
from xref.languages.cfamily.items.openers import spell_out_namespaces
from xref.languages.cfamily.items.parameters import Parameter
from xref.languages.cfamily.items.shapes import Code, find_words
from xref.languages.cfamily.items.statements import StatementScanner
from xref.languages.lexical import mask
from xref.languages.parsing import TOO_INTRICATE_NOTE, Allowance, ParsedFile, too_large_note
from xref.model.facts import Decl, FileFacts, Surroundings, SyntaxSettings
from xref.text import words


def extract(text: bytes, language: str, settings: SyntaxSettings, surroundings: Surroundings) -> FileFacts:
    return _read(text, language, settings, surroundings, describe_locals=False).facts


def parse(text: bytes, language: str, settings: SyntaxSettings, surroundings: Surroundings) -> ParsedFile:
    """The result has no `tree`, since the file is never parsed as a whole."""
    return _read(text, language, settings, surroundings, describe_locals=True)


def restore(text: bytes, language: str, facts: FileFacts) -> ParsedFile:
    """A file with the items that were stored for it, in a fraction of the time. It has no `locals`."""
    masked = mask(text, language)
    directives = scan_directives(text, masked)
    facts.includes, facts.code_names = directives.includes, words(masked)
    code = without_directives(masked.replace(b"\\", b" "), directives)
    main, choices = arms.main_view(code, directives.conditionals)
    views = [main, *(view for view, _ in arms.other_views(main, choices))]
    views = [dialect.code if (dialect := respelled(view, language)) else view for view in views]
    return ParsedFile(text, masked, facts, views=views)


def _read(
    text: bytes, language: str, settings: SyntaxSettings, surroundings: Surroundings, describe_locals: bool
) -> ParsedFile:
    masked = mask(text, language)
    directives = scan_directives(text, masked)
    facts = FileFacts(decls=directives.macros, includes=directives.includes, code_names=words(masked))
    if directives.conditionals:
        facts.conditions = conditions.scan(text, masked)
    parsed = ParsedFile(text, masked, facts)
    if len(text) > settings.parse_bytes:
        facts.note = too_large_note(settings.parse_bytes)
        return parsed

    found = Collector(text, describe_locals, Allowance(text, settings))
    found.homes = Homes(surroundings.homes)
    known = KnownMacros(text, directives, surroundings.macros, settings)
    found.own_macro = known.own
    try:
        views = _read_code(found, masked, directives, known, language, settings)
        if found.decls or found.invocations or found.enums:
            macros = MacroPass(found, views, known, language == "c", settings)
            facts.needs, facts.note = macros.run(directives, surroundings)
    except OutOfSteps:
        facts.note = TOO_INTRICATE_NOTE
        return parsed
    parsed.views = views
    if found.decls:
        facts.decls = sorted(facts.decls + found.decls, key=attrgetter("offset"))
    facts.scopes = sorted(found.scopes, key=lambda scope: (scope.start, -scope.end))
    facts.local_marks = sorted(set(found.marks))
    parsed.locals = sorted(found.locals, key=lambda local: local.decl.offset)
    return parsed


def _read_code(
    found: Collector,
    masked: bytes,
    directives: Directives,
    known: KnownMacros,
    language: str,
    settings: SyntaxSettings,
) -> list[bytes]:
    """Records what the code declares, and returns the views of it that were read."""
    attribute_macros = frozenset(name.encode() for name in settings.attribute_macros)
    masked = masked.replace(b"\\", b" ")  # Outside literals, a backslash only joins lines.
    for macro in directives.macros:
        if macro.params or macro.end_line > macro.line:
            _read_macro(found, masked, macro, attribute_macros)

    code = without_directives(masked, directives)
    if code.isspace():
        return [code]
    code, found.macro_namespaces = spell_out_namespaces(code, directives.macros, masked, known, settings)
    ruled = rules.macro_decls(found.text, code, settings)
    main, choices = arms.main_view(code, directives.conditionals)

    def scan(view: bytes, into: Collector, waiting: list[Decl], wanted: list[arms.Span] | None) -> bytes:
        dialect = respelled(view, language)
        view = dialect.code if dialect else view
        StatementScanner(Code(view), into, attribute_macros, waiting, language == "c", wanted).scan_file(
            Enclosure()
        )
        if dialect:
            dialect.complete(into)
        return view

    views = [scan(main, found, ruled, None)]
    for view, revived in arms.other_views(main, choices):
        other = Collector(found.text, found.describes_locals, found.allowance)
        other.macro_namespaces, other.homes = found.macro_namespaces, found.homes.for_another_view()
        other.own_macro = found.own_macro
        waiting = [decl for decl in ruled if _within(revived, decl.offset)]
        views.append(scan(view, other, waiting, revived))
        _take_revived(found, other, revived)
    found.containers.sort(key=lambda entry: entry[0])
    if ruled:
        _place_ruled(found, ruled, Code(main))
    return views


def _read_macro(found: Collector, masked: bytes, macro: Decl, attribute_macros: frozenset[bytes]) -> None:
    """Records a macro's parameters, and the locals in its body."""
    after_name = macro.offset + len(macro.name.encode())
    parameters = tuple(
        Parameter(word[0].decode(errors="replace"), word.start(), word.start(), word.end(), "")
        for word in find_words(masked, after_name, macro.head_end)
    )
    found.add_parameters(parameters, "argument", 0, macro.end)
    body = masked[macro.head_end : macro.end]
    if b";" in body:
        found.check_time()
        # The body is read as a little file of its own, so that its brackets cannot pair with any outside.
        source = b";" + body + b";"
        inside = Collector(source, found.describes_locals, found.allowance)
        BodyScanner(Code(source), inside, attribute_macros).scan(0, len(source), None, [])
        found.take_locals(inside, macro.head_end - 1, {parameter.name for parameter in parameters})


def _within(spans: list[arms.Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]


def _take_revived(found: Collector, other: Collector, revived: list[arms.Span]) -> None:
    """Adds what another view of the file found in the arms that only it shows."""
    found.decls += [decl for decl in other.decls if _within(revived, decl.offset)]
    found.marks += [mark for mark in other.marks if _within(revived, mark[0])]
    found.locals += [local for local in other.locals if _within(revived, local.decl.offset)]
    found.invocations |= {at: call for at, call in other.invocations.items() if _within(revived, at)}
    found.containers += [entry for entry in other.containers if _within(revived, entry[0])]
    # A second head for the same body adds no scope: the first head's covers both.
    found.scopes += [s for s in other.scopes if _within(revived, s.start) and _within(revived, s.end - 1)]


def _place_ruled(found: Collector, ruled: list[Decl], code: Code) -> None:
    """Gives what macro rules define a container, and the kind that its place calls for."""
    bodies = sorted((scope.start, scope.end) for scope in found.scopes if scope.is_function)
    for decl in ruled:
        found.check_time()
        scope = found.scope_at(decl.offset)
        if (
            decl.kind == "variable"
            and decl.is_symbol
            and scope.type_name is None
            and _within(bodies, decl.offset)
        ):
            decl.kind = "local"
            found.add_local(decl, code.block_end(decl.offset) if found.describes_locals else 0)
            continue
        if decl.is_symbol:
            decl.container, decl.shown_container = scope.container, scope.shown
            if scope.type_name is not None:
                decl.kind = {"variable": "field", "function": "method"}.get(decl.kind, decl.kind)
            if scope.internal and "internal" not in decl.specifiers:
                decl.specifiers += ("internal",)
        found.decls.append(decl)
