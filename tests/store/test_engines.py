"""What every engine must do. Each test runs on the embedded store and on OpenSearch."""

import random
from collections import Counter
from contextlib import closing

import pytest
from msgspec.structs import replace
from pyroaring import FrozenBitMap

from tests import support
from xref.store import open_engine, paths
from xref.store.engine import Document, Locked, Totals
from xref.store.filters import SUMMED_NUMBERS, Above, AllOf, AnyOf, Field, NoneOf, NumberIn
from xref.store.grams import gram_terms, has_text
from xref.store.terms import has, has_prefix, joined

EVERYTHING = AllOf(())


@pytest.fixture(params=support.STORES)
def engine(request, tmp_path):
    return open_engine(support.new_location(tmp_path, request.param))


@pytest.fixture
def writer(engine):
    writer = engine.writer()
    yield writer
    writer.close()


def document(owner, key, *words, kind="file", payload=None):
    return Document(kind, owner, key, payload or owner.encode(), {Field.WORD: joined(Field.WORD, words)})


def put(writer, *documents):
    writer.replace({each.owner for each in documents}, documents)
    writer.commit()


def test_there_is_no_reader_before_the_first_writer(engine):
    assert engine.reader() is None


def test_filters(engine, writer):
    put(writer, document("c", 2**63 - 1, "red", "green"), document("a", 1, "Red"), document("b", 2, "grey"))
    reader = engine.reader()
    red, green = has(Field.WORD, "RED"), has(Field.WORD, "green")
    assert reader.fetch(red) == [b"a", b"c"]
    assert reader.fetch(red, 1) == [b"a"]
    assert reader.numbers(AllOf((red, green))) == [2**63 - 1]
    assert reader.count(AnyOf((red, has(Field.WORD, "grey", "absent")))) == 3
    assert reader.fetch(has_prefix(Field.WORD, "gre")) == [b"b", b"c"]
    assert reader.fetch(NumberIn("key", (2, 2**63 - 1, 2**63 - 2))) == [b"b", b"c"]
    assert reader.count(EVERYTHING) == 3
    assert reader.count(AnyOf(())) == reader.count(has(Field.WORD)) == reader.count(NumberIn("key", ())) == 0


def test_odd_terms_are_found_and_kept_apart(engine, writer):
    words = ["x" * 70_000, "x" * 70_001, "operator float", "operator\tfloat", "张量" * 100, 'a"\\.*b', "ß"]
    put(writer, *(document(f"dir {key}/ü.c", key, word) for key, word in enumerate(words)))
    assert [engine.reader().numbers(has(Field.WORD, word)) for word in words] == [
        [n] for n in range(len(words))
    ]
    assert engine.reader().numbers(has(Field.OWNER, "dir 3/ü.c")) == [3]


def test_a_commit_appears_whole_and_an_earlier_reader_keeps_its_view(engine, writer):
    put(writer, document("a", 1, payload=b"old"), document("b", 2))
    before = engine.reader()
    writer.replace(["a", "b"], [document("a", 1, payload=b"new")])
    assert engine.reader().fetch(EVERYTHING) == [b"old", b"b"]
    writer.commit()
    assert engine.reader().fetch(EVERYTHING) == writer.reader().fetch(EVERYTHING) == [b"new"]
    assert before.fetch(EVERYTHING) == [b"old", b"b"]
    assert before.version != engine.reader().version


def test_what_is_not_committed_is_dropped_deletes_included(engine, writer):
    put(writer, document("a", 1))
    writer.replace(["a"], [document("b", 2), document("lost", 4)])
    writer.close()
    later = engine.writer()
    put(later, document("c", 3))
    later.close()
    assert engine.reader().fetch(EVERYTHING) == [b"a", b"c"]


def test_seeded_replacements_agree_with_a_dict(engine, writer):
    rng, expected = random.Random(7), {}
    for step in range(60):
        owner, kind = rng.choice("abcd"), rng.choice([None, "file"])
        kinds = [kind] if kind else rng.sample(["file", "chunk"], rng.randint(0, 2))
        writer.replace([owner], [document(owner, step, kind=each) for each in kinds], kind)
        expected = {(o, k): key for (o, k), key in expected.items() if o != owner or kind not in (None, k)}
        expected |= {(owner, each): step for each in kinds}
        if rng.random() < 0.3:
            writer.commit()
            assert engine.reader().numbers(EVERYTHING) == sorted(expected.values())


def test_answers_past_the_engines_windows(engine, writer):
    count = 10_500
    put(writer, *(document(f"f{n}", n // 3) for n in range(count)))
    reader = engine.reader()
    assert reader.numbers(EVERYTHING) == [n // 3 for n in range(count)]
    assert len(reader.numbers(EVERYTHING, limit=10_001)) == 10_001
    assert len(set(reader.fetch(EVERYTHING, 10**10))) == count
    assert reader.count(NumberIn("key", tuple(range(-70_000, 10)))) == 30
    writer.replace([f"f{n}" for n in range(3, count)], [])
    writer.commit()
    assert engine.reader().numbers(EVERYTHING) == [0, 0, 0]


def test_a_long_literal_is_found_through_its_trigrams(engine, writer):
    text = bytes(random.Random(1).choices(range(33, 127), k=3000)) + "Größe 张".encode()
    put(writer, Document("chunk", "a", 1, b"a", {Field.GRAM: gram_terms(text)}), document("b", 2))
    assert engine.reader().numbers(has_text(text.swapcase())) == [1]
    assert engine.reader().numbers(has_text("张".encode())) == [1]
    assert engine.reader().numbers(has_text("量".encode())) == []


def test_completions_and_near_spellings_leave_out_deleted_terms(engine, writer):
    put(writer, document("a", 1, "stride", "string"), document("b", 2, "string"), document("c", 3, "stripe"))
    writer.replace(["c"], [])
    writer.commit()
    assert engine.reader().terms(Field.WORD, "stri", 5) == ["string", "stride"]
    assert engine.reader().near_terms(Field.WORD, "tsride", 5) == ["stride"]
    assert engine.reader().near_terms(Field.WORD, "stripes", 5) == ["stride"]


def test_terms_outside_a_view_do_not_crowd_out_its_near_spellings(engine, writer):
    crowd = [f"stride{ending}" for ending in "abcdefghij"]
    stored = document("a", 1, *crowd), document("b", 2, *crowd), document("c", 3, "stridez")
    put(writer, *(replace(one, slot=one.key) for one in stored))
    assert engine.reader().within(FrozenBitMap([3])).near_terms(Field.WORD, "stride_", 1) == ["stridez"]


def test_a_second_writer_is_refused_until_the_first_closes(engine, writer):
    with pytest.raises(Locked, match="another xref is writing"):
        open_engine(engine.location).writer()
    with pytest.raises(Locked):
        open_engine(engine.location).rebuilder("any")
    writer.close()
    open_engine(engine.location).writer().close()


def test_the_old_generation_answers_until_a_resumed_rebuild_is_published(engine, writer):
    put(writer, document("old", 1))
    writer.close()
    for name in ("first", "second"):
        rebuilder = engine.rebuilder("format 2")
        put(rebuilder, document(name, len(name)))
        assert engine.reader().fetch(EVERYTHING) == [b"old"]
        if name == "second":
            rebuilder.publish()
        rebuilder.close()
    assert engine.reader().fetch(EVERYTHING) == [b"first", b"second"]
    assert engine.check() == []


@pytest.mark.parametrize(("purpose", "resume"), [("another", True), ("same", False)])
def test_an_unfinished_rebuild_is_not_resumed_for_another_purpose(engine, purpose, resume):
    rebuilder = engine.rebuilder("same")
    put(rebuilder, document("a", 1))
    rebuilder.close()
    rebuilder = engine.rebuilder(purpose, resume=resume)
    assert rebuilder.reader().count(EVERYTHING) == 0
    rebuilder.close()


@pytest.mark.filterwarnings("error:.*deprecated")
def test_notes_are_listed_by_their_start(engine, writer, monkeypatch):
    monkeypatch.setattr("xref.store.opensearch._NOTES_AT_ONCE", 2)
    for name in "token-b", "other", "token-a", "token-c", "token-b":
        engine.write_note(name, name.encode())
    assert sorted(engine.note_names("token-")) == ["token-a", "token-b", "token-c"]


def random_document(rng, slot):
    path = f"{rng.choice(['a', 'b c', 'é'])}/{rng.choice(['net', 'ten'])}{slot}"
    words = rng.sample(["red", "read", "reed", "green", "grey", f"rare{slot % 9}"], 3)
    terms = {
        Field.WORD: " ".join(words),
        Field.PATH: path,
        Field.PATH_TEXT: paths.text_terms(path),
        Field.LETTERS: paths.letters_term(path),
        Field.FOLDER: paths.folder_terms(path, "c"),
    }
    numbers = {name: rng.randrange(1, 1000) for name in ("brevity", *SUMMED_NUMBERS)}
    return Document("words", path, rng.getrandbits(63), path.encode(), terms, 0, slot, numbers)


def words_of(one):
    return one.terms[Field.WORD].split()


def test_a_view_answers_as_if_nothing_else_were_stored(engine, writer, monkeypatch):
    monkeypatch.setattr("xref.store.embedded.reader._HITS_AT_ONCE", 16)
    monkeypatch.setattr("xref.store.embedded.reader._MOST_SPARE_HITS", 1)
    monkeypatch.setattr("xref.store.embedded.reader._FIRST_GUESS", 8)
    for module in "reader", "writer":
        monkeypatch.setattr(f"xref.store.embedded.{module}.SLOTS_A_RACK", 3)
    rng = random.Random(5)
    stored = [random_document(rng, slot) for slot in range(1, 121)]
    put(writer, *stored[:70])
    put(writer, *stored[70:])
    red, grey = has(Field.WORD, "red"), has(Field.WORD, "grey")
    tests = {
        EVERYTHING: lambda one: True,
        AllOf((red, NoneOf((grey,)))): lambda one: "red" in words_of(one) and "grey" not in words_of(one),
        NoneOf((has_prefix(Field.WORD, "gre"),)): lambda one: "gre" not in one.terms[Field.WORD],
        AnyOf((Above("key", 2**62), paths.under("b c"))): lambda one: one.key > 2**62 or "b c" in one.owner,
        paths.holding(Field.PATH_TEXT, "É/net1"): lambda one: "é/net1" in one.owner,
        paths.spelling("nt", in_name=True): lambda one: "net" in one.owner,
    }
    for count in 0, 3, 15, 60, 117:
        shown = sorted(rng.sample(stored, count), key=lambda one: one.key)
        slots = FrozenBitMap(one.slot for one in shown)
        reader = engine.reader().within(slots | FrozenBitMap([7, 8])).within(slots | FrozenBitMap([200]))
        for where, passes in tests.items():
            own = list(filter(passes, shown))
            keys, asked = (
                [one.key for one in own],
                [one.key for one in rng.sample(stored, rng.choice([5, 90]))],
            )
            assert reader.count(where) == len(own)
            assert (reader.numbers(where), reader.numbers(where, limit=2)) == (keys, keys[:2])
            assert reader.numbers(where, "brevity", 4) == sorted(one.numbers["brevity"] for one in own)[:4]
            assert reader.few_keys(where, 120) == keys
            assert len(keys) <= 2 or reader.few_keys(where, 2) is None
            assert reader.fetch(where, 3) == [one.payload for one in own[:3]]
            assert reader.among([where, AnyOf(())], asked) == [set(keys) & set(asked), set()]
            assert reader.first_by_path(where, 3) == [
                one.key for one in sorted(own, key=lambda d: d.owner)[:3]
            ]
            counts = Counter(word for one in own for word in words_of(one) if word.startswith(("re", "ra")))
            assert reader.term_counts(Field.WORD, ["re", "ra"], where) == counts
            totals = reader.totals(where, Field.FOLDER, paths.prefix_for(""), 10, with_sums=True)
            assert {paths.read_term(term)[0]: each for term, each in totals.items()} == totals_by_folder(own)
        counts = Counter(word for one in shown for word in words_of(one) if word.startswith("r"))
        assert reader.known_terms(Field.WORD, {word for one in stored for word in words_of(one)}) == {
            word for one in shown for word in words_of(one)
        }
        commonest = [counts[term] for term in reader.terms(Field.WORD, "r", 5)]
        assert commonest == sorted(counts.values(), reverse=True)[:5]
        near = sorted(
            (word for word in counts if word.startswith("rare")), key=lambda word: (-counts[word], word)
        )
        assert reader.near_terms(Field.WORD, "rarex", 3) == near[:3]


def totals_by_folder(documents):
    found = {}
    for folder in {one.owner.partition("/")[0] for one in documents}:
        own = [one.numbers for one in documents if one.owner.startswith(f"{folder}/")]
        sums = (sum(numbers[name] for numbers in own) for name in SUMMED_NUMBERS[:-1])
        found[folder] = Totals(len(own), *sums, max(numbers["modified"] for numbers in own))
    return found


def test_several_threads_keep_replacements_and_a_files_first_blocks(engine, monkeypatch):
    monkeypatch.setattr("xref.store.embedded.writer.usable_cores", lambda: 16)
    with closing(engine.writer()) as writer:
        for version in b"old", b"new":
            blocks = [Document("symbols", "a", 1, b"%b %d" % (version, n), stamp=n) for n in range(300)]
            writer.replace(["a"], blocks)
        writer.commit()
    assert engine.reader().count(EVERYTHING) == 300
    assert engine.reader().fetch(EVERYTHING, 20) == [b"new %d" % n for n in range(20)]
