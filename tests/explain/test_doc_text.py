"""Doc comments read as text."""

import pytest

from xref.languages.doxygen import as_text


def test_a_symbol_has_its_comment_as_text(index):
    (found,) = index.definition("Vec::operator+").definitions
    assert found.doc == "The sum.\nParameters:\n  other: what to add\nReturns: a new vector"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("\\brief Adds \\p a to\n       @c b.", "Adds a to\nb."),
        (
            "@tparam T kind\n@param[in,out] a first,\n       and more\n@param b - second",
            "Template parameters:\n  T: kind\nParameters:\n  a (in,out): first,\n    and more\n  b: second",
        ),
        ("Sums. @return the sum @note Slow.", "Sums.\nReturns: the sum\nNote: Slow."),
        ("@code{.cpp}\nf(); // @brief\n@endcode\n@see g", "f(); // @brief\nSee also: g"),
        ("@ingroup maths\n@{\nSee {@link Box}.", "See Box."),
        ("@param {string} name who", "Parameters:\n  name (string): who"),
        ("@param", "Parameters:"),
    ],
)
def test_commands(written, shown):
    assert as_text(written) == shown


@pytest.mark.parametrize("text", ["Mail me@brief.org", "Ends in \\n or C:\\param", "a @ b\n  @unknown c"])
def test_other_text_stays(text):
    assert as_text(text) == text
