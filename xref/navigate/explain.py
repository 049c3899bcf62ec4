"""From what a user points at to its type, its expansion or its specialisations."""

from __future__ import annotations

from dataclasses import replace

from xref.languages.binding import qualified_name
from xref.languages.cfamily.meaning import expanding, explaining
from xref.languages.cfamily.meaning.expanding import Expanded
from xref.languages.cfamily.meaning.explaining import Step, TypeStory
from xref.languages.cfamily.meaning.symbols import is_constructor, is_tag
from xref.languages.layout import laid_out
from xref.languages.source import Source
from xref.model.explanations import Expansion, Explanation, Token, TypeChain, TypeStep
from xref.model.facts import FUNCTION_KINDS, Located
from xref.model.languages import family_of
from xref.model.symbols import Place, Target
from xref.navigate.jump import destinations
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.present import Presenter, confidence
from xref.navigate.targets import find_subject
from xref.spelling import token_around

LONGEST_EXPANSION = 200_000
HOVER_LINES = 24
HOVER_CHARACTERS = 2000
_LONGEST_USE_SHOWN = 400
_TYPELESS_KINDS = frozenset({"namespace", "module", "file", "label", "concept"})


class Explainer:
    """Serves one question about one target."""

    def __init__(self, navigator: Navigator, target: Target) -> None:
        self._navigator = navigator
        self._target = target
        self._presenter = Presenter(navigator.workspace)
        # A macro's name may be given with arguments.
        self._subject = find_subject(navigator, target) if isinstance(target, Place) else self._named(target)

    def _named(self, written: str) -> Subject | None:
        name = written.partition("(")[0].strip()
        is_call = name.isidentifier() and name != "operator"
        return find_subject(self._navigator, name if is_call else written)

    def explanation(self) -> Explanation:
        subject, token = self._subject, self._token()
        if subject is None or self._refusal():
            return Explanation(token)
        found = subject.binding.found
        if found and found[0].decl.kind == "macro":
            is_use = (
                subject.source and subject.span and not expanding.defines(subject.source, subject.span[0])
            )
            expansion = self.expansion() if is_use else Expansion()
            return Explanation(token, expansion=None if expansion.text is None else _shortened(expansion))
        story = self._story(subject)
        is_shown = story is not None and (story.is_news or subject.name in explaining.PLACEHOLDERS)
        if story and story.doubt and len(found) > 1 and not subject.binding.certain:
            is_shown = False  # It would be the type of just one among the candidates.
        chain = self._chain(story) if story and is_shown else None
        return Explanation(token, chain, is_template=bool(self._family()))

    def _token(self) -> Token | None:
        subject, place = self._subject, self._target
        if subject is None or subject.source is None or not isinstance(place, Place):
            return None
        source = subject.source
        if subject.span is not None:
            text = source.text[slice(*subject.span)].decode(errors="replace")
            return Token(text, source.line_at(subject.span[0]), source.column_at(subject.span[0]))
        if not subject.binding.found or subject.binding.found[0].decl.kind == "file":
            return None
        line = source.text[slice(*source.line_bounds(source.offset_of(place.line, 1)))].decode(
            errors="replace"
        )
        span = token_around(line, place.column - 1)
        return span and Token(line[slice(*span)], place.line, span[0] + 1)

    def _refusal(self) -> str:
        """Why nothing can be explained here. Empty if something may be."""
        subject = self._subject
        if subject is None:
            return "there is no name or overloaded operator at this place"
        found, source = subject.binding.found, subject.source
        if source is None and not found:
            return f"{subject.name} is not defined in this tree"
        language = (
            source.language if source else next((one for one in found if _is_c(one)), found[0]).language
        )
        if family_of(language) != "c":
            return f"only C, C++, CUDA and HIP are explained, and this is {language}"
        if source and subject.span and source.masked[subject.span[0]] != source.text[subject.span[0]]:
            return f"{subject.name} stands in a comment or a string here"
        return ""

    # Types

    def type_chain(self) -> TypeChain:
        subject = self._subject
        if (refusal := self._refusal()) or subject is None:
            return TypeChain(reason=refusal)
        if story := self._story(subject):
            return self._chain(story)
        kind = next((one.decl.kind for one in subject.binding.found), "")
        if kind in _TYPELESS_KINDS or kind == "macro":
            return TypeChain(reason=f"{subject.name} is a {kind}, and no type is known for it")
        return TypeChain(reason=f"the type of {subject.name} is not known")

    def _chain(self, story: TypeStory) -> TypeChain:
        chain = TypeChain(
            steps=list(map(_step, story.steps)),
            type=story.steps[-1].text if story.is_known else None,
            definition=self._presenter.symbol(story.home) if story.home else None,
            confidence=confidence(not story.doubt),
            reason=story.doubt,
        )
        return chain.with_caveat(story.cut)

    def _story(self, subject: Subject) -> TypeStory | None:
        resolver, source = self._navigator.cfamily, subject.source
        found = list(filter(_is_c, subject.binding.found))
        if found and found[0].decl.kind in _TYPELESS_KINDS:
            return None
        if source is None:
            written = str(self._target)
            story = explaining.type_declared(resolver, found[0], written)
            # Arguments choose among the specialisations of one template.
            is_one = subject.binding.certain or ("<" in written and len(set(map(qualified_name, found))) == 1)
            doubt = f"several symbols are named {subject.name}; give a place to choose one"
            return story._replace(doubt=doubt) if story and not is_one else story
        token = self._token()
        if token is None:
            return None
        start = source.offset_of(token.line, token.column)
        if subject.span is None or _is_unspelled(source, start, found):
            return explaining.type_of_operation(resolver, source, start)
        return explaining.type_at(resolver, source, *subject.span)

    # Macros

    def expansion(self) -> Expansion:
        subject = self._subject
        if (refusal := self._refusal()) or subject is None:
            return Expansion(reason=refusal)
        macros = [one for one in subject.binding.found if one.decl.kind == "macro" and _is_c(one)]
        if not macros or (subject.source and macros[0] is not subject.binding.found[0]):
            is_known = subject.binding.found or subject.binding.certain
            return Expansion(
                reason=f"{subject.name} is {'not a macro here' if is_known else 'no macro of this tree'}"
            )
        expanded = self._expanded(subject, macros)
        if expanded is None:
            return Expansion(
                reason=f"{subject.name} needs arguments that fit its parameters, and has none such here"
            )
        text, use = (
            laid_out(expanded.text[:LONGEST_EXPANSION]),
            " ".join(expanded.use.replace("\\\n", " ").split()),
        )
        answer = Expansion(
            use=use if len(use) <= _LONGEST_USE_SHOWN else use[:_LONGEST_USE_SHOWN] + "…",
            text=text,
            macro=self._presenter.symbol(expanded.macro),
            confidence=confidence(not expanded.doubt),
            reason=expanded.doubt,
        )
        if len(expanded.text) > LONGEST_EXPANSION:
            answer = answer.with_caveat(f"the expansion is cut after {LONGEST_EXPANSION:,} characters")
        return answer.with_caveat(
            "the macros nest too deep or grow too large, so some are left as they stand" * expanded.is_cut
        )

    def _expanded(self, subject: Subject, macros: list[Located]) -> Expanded | None:
        resolver, source, span = self._navigator.cfamily, subject.source, subject.span
        if source is None or span is None:
            _, bracket, arguments = str(self._target).partition("(")
            return expanding.of_definition(resolver, macros, bracket + arguments)
        if here := expanding.defines(source, span[0]):
            return expanding.of_definition(resolver, [here])
        # The definition that a jump offers first, so that a hover shows the two together.
        offered = [one for one, _ in destinations(self._navigator, self._target) if one in macros]
        return expanding.of_use(resolver, source, span, offered or macros)

    # Templates

    def specialisations(self) -> list[tuple[Located, str | None]]:
        """A template and its specialisations, each with its fit. What is ruled out comes last."""
        subject, family = self._subject, self._family()
        if subject is None or not family:
            return []
        choice = None
        if subject.source is not None and subject.span is not None:
            choice = explaining.specialisations_at(self._navigator.cfamily, subject.source, *subject.span)
        elif "<" in str(self._target) and is_tag(family[0].decl):
            choice = explaining.Choice(list(subject.binding.found), subject.binding.certain)
        if choice is None:
            return [(one, None) for one in family]
        patterns = set(map(explaining.pattern_of, choice.fitting))
        kept = [one for one in family if explaining.pattern_of(one) in patterns]
        if not kept:  # That nothing fits more likely shows a misreading than an error in the code.
            return [(one, None) for one in family]
        fit = "chosen" if choice.is_sure and len(kept) == 1 else "possible"
        others = (one for one in family if explaining.pattern_of(one) not in patterns)
        return [*((one, fit) for one in kept), *((one, "ruled_out") for one in others)]

    def _family(self) -> list[Located]:
        found = self._subject.binding.found if self._subject and not self._refusal() else ()
        first = next(filter(_is_c, found), None)
        return explaining.template_family(self._navigator.cfamily, first) if first else []


def _is_c(located: Located) -> bool:
    return family_of(located.language) == "c"


def _is_unspelled(source: Source, start: int, found: list[Located]) -> bool:
    """Whether a function runs at an offset where its name is not written."""
    decl = found[0].decl if found else None
    if decl is None or decl.kind not in FUNCTION_KINDS:
        return False
    is_special = decl.name.startswith(("operator", "~")) or is_constructor(decl)
    return is_special and not source.text.startswith((b"operator", decl.name.encode()), start)


def _step(step: Step) -> TypeStep:
    if step.at is None:
        return TypeStep(step.text)
    decl = step.at.decl
    name = "" if is_tag(decl) else decl.name
    return TypeStep(step.text, name, decl.kind, step.at.path, decl.line, decl.column)


def _shortened(expansion: Expansion) -> Expansion:
    text = expansion.text or ""
    short = "\n".join(text[:HOVER_CHARACTERS].split("\n")[:HOVER_LINES])
    if short == text:
        return expansion
    return replace(expansion, text=short + " …").with_caveat("only its start is shown")
