"""The words whose links are too many to store. For one who asks about them, no file is linked."""

from xref.languages.cfamily.keywords import C_KEYWORDS, KEYWORDS, word_set
from xref.model.languages import family_of, has_grammar

_SCRIPT_KEYWORDS = word_set(
    """if elif else for while in is not and or return yield try except finally catch switch case with as
    assert def func fn function class import from const let var pass None True False"""
)


def keywords_of(language: str) -> frozenset[str]:
    family = family_of(language)
    if family == "c":
        return C_KEYWORDS if language == "c" else KEYWORDS
    return _SCRIPT_KEYWORDS if has_grammar(family) else frozenset()
