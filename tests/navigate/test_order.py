"""What a name means does not depend on what was asked before."""

import random
from pathlib import Path

import pytest

from tests.support import index_tree
from xref.languages.binding import site_of
from xref.languages.cfamily.meaning import part, resolver, session
from xref.languages.cfamily.trees.units import units_of
from xref.languages.source import NAME

HARD = Path(__file__).with_name("hard")

# Each has something that needs itself, never ends, or lies near a limit.
TANGLED = f"""
struct Leaf {{ int size; Leaf& next(); Leaf operator+(Leaf); }};
struct Egg; struct Hen;
struct Egg : Hen::Base {{ using Base = Leaf; int shell; }};
struct Hen : Egg::Base {{ using Base = Leaf; int wing; }};
struct Left {{ using Type = typename Right::Type; }};
struct Right {{ using Type = typename Left::Type; }};
namespace north {{ using south::pole; int pole(int); }}
namespace south {{ using north::pole; int pole(char*); }}
template <class T> struct Bits {{ static const int value = 8; }};
template <class T> struct Bits<const T> : Bits<T> {{}};
template <class T> struct Grow {{ using Type = typename Grow<T*>::Type; }};
auto one() {{ return Leaf(); }}
auto two() {{ return one(); }}
template <class T> auto pass(T given) {{ return given; }}
template <class T> auto relay(T given) {{ return pass(given); }}
template <class T> void use(Egg egg, Hen hen, Left::Type left, Grow<int>::Type grown, Leaf leaf) {{
    egg.size; hen.size; egg.shell; left.size; grown.size;
    north::pole(1); south::pole(1); Bits<T>::value;
    auto made = two();
    relay(made).size; made.size; relay(two()).size;
    leaf{".next()" * 70}.size;
    (leaf{" + leaf" * 90}).size;
}}
"""


def told(binding):
    return list(map(site_of, binding.found)), binding.certain, list(map(site_of, binding.runners_up))


def ask(resolver, source, question):
    if isinstance(question, tuple):
        return told(resolver.bind(source, *question))
    return [(at, told(binding)) for at, binding in resolver.implied(source, question)]


def check(index, path, rng, most):
    """Compares one resolver that is asked all in a random order with a new one for each of some questions."""
    source = index._navigator().workspace.source(path)
    questions = [word.span() for word in NAME.finditer(source.masked)]
    questions += units_of(source).covering(0, len(source.text))
    rng.shuffle(questions)
    seasoned = index._navigator().cfamily
    answers = {question: ask(seasoned, source, question) for question in questions}
    for question in questions[-most:]:
        assert ask(index._navigator().cfamily, source, question) == answers[question], (path, question)
    return sum(answer[1] is True for answer in answers.values() if isinstance(answer, tuple))


def test_a_whole_tree_in_any_order(tmp_path):
    index, rng = index_tree(HARD, tmp_path), random.Random(15)
    assert sum(check(index, path, rng, 60) for path in sorted(index.find_files("", limit=None).paths)) > 1000


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    (tree / "tangled.cpp").write_text(TANGLED)
    return index_tree(tree, tmp_path_factory.mktemp("index"))


def test_code_that_needs_itself(tangled):
    assert check(tangled, "tangled.cpp", random.Random(1), 1000) > 250


def test_few_steps(tangled, monkeypatch):
    for module in (part, resolver, session):
        monkeypatch.setattr(module, "MOST_STEPS", 12)
    assert check(tangled, "tangled.cpp", random.Random(2), 1000) > 100


def test_a_jump_leaves_no_trace(tmp_path):
    index = index_tree(HARD, tmp_path)
    compared = 0
    for path in sorted(index.find_files("", limit=None).paths):
        source, seasoned = index._navigator().workspace.source(path), index._navigator().cfamily
        before = {word.span(): seasoned.bind(source, *word.span()) for word in NAME.finditer(source.masked)}
        unsure = {
            span: binding
            for span, binding in before.items()
            if len(binding.found) > 1 and not binding.certain
        }
        for span, binding in unsure.items():
            seasoned.likeliest_first(source, *span, binding)
            assert told(seasoned.bind(source, *span)) == told(binding)
        compared += len(unsure)
    assert compared > 5
