"""Facts that depend on other files, and the indexer's second pass, which keeps them current."""

import itertools
import random
from pathlib import Path

import pytest

from indexer import update_index
from indexer.ledger import Ledger
from tests.indexer.helpers import snapshot
from tests.support import new_location, write_tree
from xref import surroundings
from xref.model.languages import C_FAMILY
from xref.store import needs

MACROS = """
#define GETTER(n) int get_##n() { return LOAD(#n); }
#define NS_IN namespace mesh { inline namespace CAT(v, 2) {
#define NS_OUT } }
#define OPEN(n) namespace n {
#define CLOSE }
#define C_BEGIN extern "C" {
#define CAT(a, b) a##b
#define API(t) extern t
#define LOCK(n) struct lock n = {0}
#define HEAD int refs;
#define NO_COPY(T) T(const T&) = delete
#define TRAIT(T) template <> struct Trait<T> { using type = T; };
#define COLOURS(_) _(Red) _(Blue)
#define AS_ENUMERATOR(n) k##n,
#define HANDLER(n) void on_##n(int code)
#define NAMED(n) void run_##n
#define EXPORT(f) extern typeof(f) f; static int __entry_##f; static int marker;
#define DRIVER(d) static int d##_init(void) {} static void *__hook = d##_init;
#define GROUP(n, ...) union { struct { __VA_ARGS__ }; struct { __VA_ARGS__ } n; }
#define ONE_OR_TWO(...) PICK(__VA_ARGS__, TWO, ONE, )(__VA_ARGS__)
#define PICK(a, b, chosen, ...) chosen
#define ONE(a) int a;
#define TWO(a, b) int a, b;
#ifdef TRACING
#define COUNTER(n) int n##_count;
#else
#define COUNTER(n)
#endif
#define HELPER(n) int n;
#undef HELPER
"""


def indexed(tmp_path, files, **options):
    location = new_location(tmp_path)
    update_index(write_tree(tmp_path / "tree", files), location, **{"jobs": 0, **options})
    return snapshot(location)


def listing(current, path):
    decls = [
        decl for decl in current.decls(current.file(path).key) if decl.is_symbol and decl.kind != "macro"
    ]
    return ", ".join(sorted(f"{d.shown_container or d.container}::{d.name}".lstrip(":") for d in decls))


def assert_restores(current, record):
    """What navigation takes from the index is what a parse would give it."""
    parsed = surroundings.parse_saved(current, record)
    restored, read_locals = surroundings.restore_saved(current, record)
    assert (restored.text, restored.masked) == (parsed.text, parsed.masked)
    # Between the items the views differ: a parse puts braces where a macro opens a namespace.
    items = [slice(scope.start, scope.end) for scope in parsed.facts.scopes]
    for ours, theirs in zip(restored.views, parsed.views, strict=True):
        assert [ours[item] for item in items] == [theirs[item] for item in items]
    assert read_locals() == parsed.locals
    for part in ("decls", "scopes", "conditions", "includes", "local_marks"):
        assert sorted(map(repr, getattr(restored.facts, part))) == sorted(
            map(repr, getattr(parsed.facts, part))
        )


def everything(current):
    """All the facts in an index, after checking that a parse on demand gives the same."""
    found = {}
    for record in current.each_file():
        path = record.path
        decls, scopes = current.decls(record.key), current.chunks([record.key])[record.key]
        found[path] = decls, [chunk.scopes for chunk in scopes], needs.of_paths(current, [path])
        if record.language in C_FAMILY:
            saved = surroundings.parse_saved(current, record)
            unsaved = surroundings.parse_unsaved(current, saved.text, record.language, path)
            assert saved.facts == unsaved.facts
            assert sorted(saved.facts.decls, key=lambda decl: (decl.offset, decl.name)) == decls
            assert_restores(current, record)
    assert current.meta.unsettled == ()
    return found


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("NS_IN\nGETTER(width)\nstruct Grid {};\nNS_OUT\nint f();", "f, mesh, mesh::Grid, mesh::get_width"),
        ("OPEN(a)\nOPEN(b) int x; CLOSE\nint y;\n}\nint z;", "a, a::b, a::b::x, a::y, z"),
        ("namespace a {\nC_BEGIN\nint x;\nCLOSE\nint y; }", "a, a::x, a::y"),
        ("namespace a {\nUNKNOWN_IN\n\nint x;\nCLOSE\n\nint y; }", "a, a::x, a::y"),
        ("#define MINE(n) GETTER(n##_x)\nMINE(a) MINE(b)", "get_a_x, get_b_x"),
        ("#define GETTER(n) int own_##n;\nGETTER(a)", "own_a"),
        ("struct S { HEAD\nNO_COPY(S); };", "S, S::S, S::refs"),
        ("TRAIT(int)", "Trait, Trait<int>::type"),
        ("enum class C { COLOURS(AS_ENUMERATOR) };", "C, C::kBlue, C::kRed"),
        ("#define ALONE(n) int n;\nCOLOURS(ALONE)", "Blue, Red"),
        ("struct S { GROUP(pair, int a;); };", "S, S::a, S::pair, S::pair::a"),
        ("NAMED(a)(int n) {}\nHANDLER(b) {}", "on_b, run_a"),
        ("ONE_OR_TWO(a)\nONE_OR_TWO(b, c)", "a, b, c"),
        ("COUNTER(hit)", "hit_count"),
        ("HELPER(a)\nPRIVATE(b)", ""),
    ],
)
def test_what_the_macros_of_another_file_declare(tmp_path, source, expected):
    current = indexed(tmp_path, {"m.h": MACROS, "other.cpp": "#define PRIVATE(n) int n;", "a.cpp": source})
    assert listing(current, "a.cpp") == expected
    everything(current)


def test_details_of_expanded_names(tmp_path):
    source = (
        "static LOCK(guard);\nAPI(struct node *) first(void);\nHANDLER(key) {\n}\nstruct S { NO_COPY(S); };"
    )
    current = indexed(tmp_path, {"m.h": MACROS, "a.cpp": source})
    guard, first, handler, _, constructor = current.decls(current.file("a.cpp").key)
    assert (guard.type, guard.offset, "internal" in guard.specifiers) == ("struct lock", 12, True)
    assert first.type == "struct node*"
    assert (handler.role, handler.params, handler.line, handler.end_line) == ("definition", ("int",), 3, 4)
    assert constructor.offset < source.rindex("S)")


def test_a_file_that_gains_nothing_is_not_extracted_again(tmp_path):
    current = indexed(tmp_path, {"m.h": MACROS, "a.c": "int f(void) {}\nEXPORT(f);\nDRIVER(d);\n"})
    assert (listing(current, "a.c"), current.file("a.c").surroundings) == ("f", 0)


def test_the_included_definition_wins_and_then_the_nearest(tmp_path):
    files = {f"{name}/{name}.h": f"#define MAKE(n) int {name}_##n;" for name in "ab"}
    files |= {"a/near.c": "MAKE(x)", "c/undecided.c": "MAKE(x)", "a/includes.c": '#include "b/b.h"\nMAKE(x)'}
    current = indexed(tmp_path, files | {"c/on_path.c": "#include <b/other.h>\nMAKE(x)"})
    paths = ["a/near.c", "a/includes.c", "c/on_path.c", "c/undecided.c"]
    assert [listing(current, path) for path in paths] == ["a_x", "b_x", "b_x", ""]


def test_a_rule_wins_over_the_macro(tmp_path):
    rules = """macros = [{macro = "GETTER", name = "ruled_{0}"}]
    namespaces = [{macro = "NS_IN", end = "NS_OUT", name = "a::b"}]"""
    current = indexed(tmp_path, {"m.h": MACROS, "xref.toml": rules, "a.cpp": "NS_IN\nGETTER(x)\nNS_OUT"})
    assert listing(current, "a.cpp") == "a, a::b, a::b::ruled_x"


LEXER = 'NS_IN\nenum class Tok {\n#define TOKEN(n) n,\n#include "tokens.def"\n#undef TOKEN\n};\nNS_OUT\n'
TOKENS = "#ifndef TOKEN\n#define TOKEN(n)\n#endif\n#define WORD(n) TOKEN(kw_##n)\nTOKEN(Dot)\nWORD(if)\n"


def test_a_list_in_an_included_file(tmp_path):
    table = 'const char *names[] = {\n#define TOKEN(n) int n;\n#include "tokens.def"\n};'
    files = {"m.h": MACROS, "a/lex.cpp": LEXER, "a/names.c": table, "a/tokens.def": TOKENS}
    current = indexed(tmp_path, files | {"b/tokens.def": "// Another list\nTOKEN(Other)\n"})
    assert listing(current, "a/tokens.def") == "mesh::Tok::Dot, mesh::Tok::kw_if"
    assert (current.file("b/tokens.def").language, listing(current, "b/tokens.def")) == ("c", "")
    everything(current)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("using namespace mesh;\nvoid Store::open() {}", "mesh::Store::open"),
        ("using namespace mesh;\nstruct Store::Impl { int n; };", "mesh::Store::Impl, mesh::Store::Impl::n"),
        ("using namespace mesh;\nusing namespace ir;\nint Fold::id;", "mesh::ir::Fold::id"),
        ("using mesh::ir::Fold;\nint Fold::id;", "mesh::ir::Fold::id"),
        ("using namespace mesh;\nvoid Plain::f() {}\nvoid Lost::f() {}", "Lost::f, Plain::f"),
        ("using namespace mesh;\nstruct Store;\nvoid Store::f() {}", "Store, Store::f"),
        ("namespace x { using namespace mesh; }\nvoid Store::open() {}", "Store::open, x"),
    ],
)
def test_members_that_are_defined_after_using(tmp_path, source, expected):
    header = "NS_IN\nclass Store {};\nnamespace ir { struct Fold {}; }\nNS_OUT\nstruct Plain {};"
    current = indexed(tmp_path, {"m.h": MACROS, "store.h": header, "a.cpp": source})
    assert listing(current, "a.cpp") == expected
    everything(current)


VERSIONS = {
    "m.h": [MACROS, MACROS.replace("mesh", "grid"), MACROS.replace("get_", "read_"), "// nothing\n"],
    "a/near.h": ["#define GETTER(n) INNER(n)\n", "#define NS_IN namespace near {\n#define NS_OUT }\n"],
    "a/inner.h": ["#define INNER(n) int in_##n;\n", "#define INNER(n)\n", "#define CAT(a, b) a\n"],
    "a/store.h": [
        "NS_IN\nclass Store {};\nNS_OUT\n",
        "class Store {};\n",
        "namespace grid { class Store; }\n",
    ],
    "a/store.cpp": ["using namespace mesh;\nusing namespace grid;\nvoid Store::open() {}\nGETTER(size)\n"],
    "a/use.cpp": ['#include "../m.h"\nGETTER(a)\n', "GETTER(b)\nstruct S { HEAD };\n", "int plain;\n"],
    "a/lex.cpp": [LEXER, LEXER.replace("n,", "k##n,"), "enum class Tok {};\n"],
    "a/tokens.def": [TOKENS, "TOKEN(Comma)\n"],
    "x/one.h": ["#define TIED(n) int n;\n", "#define TIED(n) long n;\n"],
    "y/two.h": ["#define TIED(n) int n;\n", "#define TIED(n) long n;\n"],
    "tied.c": ["TIED(t)\n"],
    "tokens.def": ["TOKEN(Far)\n"],
}


@pytest.mark.parametrize("seed", range(3))
def test_an_updated_index_equals_a_fresh_one(tmp_path, seed):
    rng = random.Random(seed)
    files = {path: versions[0] for path, versions in VERSIONS.items()}
    indexed(tmp_path, files)
    for step in range(7):
        edits = {}
        for path in rng.sample(sorted(VERSIONS), rng.randint(1, 3)):
            if path in files and rng.random() < 0.3:
                del files[path]
                (tmp_path / "tree" / path).unlink()
            else:
                files[path] = edits[path] = rng.choice(VERSIONS[path])
        assert everything(indexed(tmp_path, edits)) == everything(indexed(tmp_path / str(step), files))


def test_only_the_files_concerned_are_extracted_again(tmp_path, monkeypatch):
    indexed(tmp_path, {"m.h": MACROS, "a.cpp": "GETTER(a)", "b.cpp": "LOCK(b);"})
    added, add = [], Ledger.add
    monkeypatch.setattr(
        Ledger, "add", lambda self, file, old: (added.append(file.path), add(self, file, old))
    )
    indexed(tmp_path, {"m.h": "// A comment\n" + MACROS.replace("get_", "read_")})
    assert added == ["m.h", "a.cpp"]


def test_a_run_that_dies_after_any_commit_is_taken_up(tmp_path, monkeypatch):
    files = {path: versions[0] for path, versions in VERSIONS.items() if path != "a/near.h"}
    edit = {"m.h": VERSIONS["m.h"][1]}
    expected = everything(indexed(tmp_path / "fresh", files | edit))
    commit = Ledger.commit
    for last in (1, 2, 3):
        indexed(tmp_path / str(last), files)
        counter = itertools.count(1)

        def dying(self, meta, last=last, counter=counter):
            commit(self, meta)
            if next(counter) == last:
                raise KeyboardInterrupt

        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(Ledger, "commit", dying)
            indexed(tmp_path / str(last), edit)
        assert everything(indexed(tmp_path / str(last), {})) == expected


def test_workers_are_given_the_surroundings(tmp_path):
    assert listing(indexed(tmp_path, {"m.h": MACROS, "a.cpp": "GETTER(a)"}, jobs=1), "a.cpp") == "get_a"


def test_a_cluster_is_given_the_surroundings(tmp_path):
    from tests.indexer.test_cluster import local_cluster

    with local_cluster(1) as dask:
        current = indexed(tmp_path, {"m.h": MACROS, "a.cpp": "GETTER(a)"}, scheduler=dask.scheduler_address)
    assert listing(current, "a.cpp") == "get_a"


def test_a_file_restored_from_the_index_equals_its_parse(tmp_path):
    hard = Path(__file__).parents[1] / "navigate" / "hard"
    texts = [path.read_text() for path in sorted(hard.rglob("*.*"))]
    chance = random.Random(7)
    # Joined, the texts fill several chunks, so scopes and conditions cross their borders.
    files = {f"joined{number}.cu": "".join(chance.choices(texts, k=number)) for number in (1, 9, 17, 33)}
    current = indexed(tmp_path, files)
    records = list(current.each_file())
    assert max(len(current.chunks([record.key])[record.key]) for record in records) > 1
    for record in records:
        assert_restores(current, record)
