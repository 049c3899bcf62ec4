"""Indexed search must equal a plain scan. The scan here shares no code with the search."""

import functools
import random
import re

import pytest

from tests.support import make_index
from xref.model import querytree as tree
from xref.store import records

WORDS = [
    "alpha",
    "Alpha",
    "ALPHA",
    "beta",
    "alphabet",
    "alpha_beta",
    "x",
    "ab",
    "abab",
    "ba",
    "a1",
    "key_7",
    "Straße",
    "STRASSE",
    "привет",
    "ПРИВЕТ",
]
WORDS += ["é", "café", "ſet", "set", "İx", "张量", "计算", "w" * 250]
MARKS = ["::", "->", "(", ")", ";", "*", ".", "—", "<<<"]
GAPS = [" ", " ", " ", "\n", "\n", "\t ", "\n\n  ", "", ""]
ATOMS = ["alpha", "beta", "ab", "ba", "bet", "a", "_", " ", ".", r"\w", "[ab]", "[^a]", r"\(", "::", "привет"]
WORD_CHAR = r"[^\W\u4e00-\u9fff]"


def random_text(rng):
    tokens = (rng.choice(WORDS if rng.random() < 0.75 else MARKS) for _ in range(rng.choice([0, 3, 15, 90])))
    return "".join(token + rng.choice(GAPS) for token in tokens)


def random_regex(rng, depth=0):
    # More open repeats would make the scan's own regex engine backtrack for long.
    repeats = [] if depth else ["?", rng.choice(["+", "*", "{2,}"])]

    def piece():
        if depth < 2 and rng.random() < 0.25:
            choices = "|".join(random_regex(rng, depth + 1) for _ in range(rng.randint(1, 3)))
            return f"(?:{choices})" + rng.choice(["", "", "?", "{2}", "{0,1}"])
        return rng.choice(ATOMS) + (repeats.pop() if repeats and rng.random() < 0.4 else "")

    body = "".join(piece() for _ in range(rng.randint(1, 3)))
    if depth:
        return body
    return rng.choice(["", "", "^"]) + body + rng.choice(["", "", "", "$", r"\n\s*" + rng.choice(ATOMS[:5])])


def random_leaf(rng, files):
    word, form = rng.choice(WORDS), rng.randrange(7)
    if form == 0:
        return tree.Text(word)
    if form in (1, 2):
        text = rng.choice(list(files.values()))
        tokens = list(re.finditer(r"\w+|\S", text))
        first = rng.randrange(len(tokens) or 1)
        run = tokens[first : first + rng.randint(1, 4)]
        return tree.Text(text[run[0].start() : run[-1].end()] if run else word)
    if form == 3 and word not in ("张量", "计算"):
        part = word[rng.randrange(2) : rng.randint(2, 6)] or word
        return tree.Wildcard(rng.choice(["{}*", "*{}", "*{}*", "a*{}", "{}?", "?{}*"]).format(part))
    if form == 4:
        return tree.FileFilter("path", rng.choice(["one/", "two", "1", "7.txt"]))
    return tree.Regex(random_regex(rng))


def random_query(rng, files, depth=0):
    if depth == 2 or rng.random() < 0.55:
        return random_leaf(rng, files)
    if rng.random() < 0.2:
        return tree.Not(random_query(rng, files, depth + 1))
    return rng.choice([tree.And, tree.Or])(tuple(random_query(rng, files, depth + 1) for _ in range(2)))


@functools.lru_cache(64)
def respelled(text, spell):
    """The text as it is compared, and the place in the source of each letter's end."""
    spelled = [spell(char) for char in text]
    source, length = {0: 0}, 0
    for at, letter in enumerate(spelled, 1):
        length += len(letter)
        source[length] = at
    return "".join(spelled), source


def starts_of_text(wanted, text, spell):
    spelled, source = respelled(text, spell)
    pattern = r"\s+".join(map(re.escape, spell(wanted).split()))
    resume = 0
    for found in re.finditer(f"(?=({pattern}))", spelled):
        start, end = source.get(found.start(1)), source.get(found.end(1))
        if start is None or end is None or start < resume:
            continue
        edges = (text[start - 1 : start] + wanted[0], wanted[-1] + text[end : end + 1])
        if not any(re.fullmatch(WORD_CHAR * 2, edge) for edge in edges):
            resume = end
            yield start


def starts(node, text, sensitive):
    spell = str if sensitive else str.casefold
    if isinstance(node, tree.Text):
        return list(starts_of_text(node.text, text, spell))
    if isinstance(node, tree.Wildcard):
        glob = spell(node.pattern).replace("?", ".").replace("*", ".*")
        words = [w.start() for w in re.finditer(f"{WORD_CHAR}+", text) if re.fullmatch(glob, spell(w[0]))]
        return words + list(starts_of_text(node.pattern, text, spell))
    # In RE2 `\w` is ASCII, but for the letters that fold to ASCII where case is ignored.
    pattern = node.pattern.replace(r"\w", "[0-9A-Za-z_]").replace(r"\s", r"[ \t\n]")
    regex, text = re.compile(pattern, re.M if sensitive else re.M | re.I), text.replace("İ", "#")
    if r"\n" in node.pattern:
        return [found.start() for found in regex.finditer(text)]
    return [line.start() for line in re.finditer(r".*\n|.+", text) if regex.search(line[0].rstrip("\n"))]


def scan(node, path, text, sensitive):
    """The matching lines, or None if the file does not match."""
    if isinstance(node, tree.FileFilter):
        return set() if node.value in path else None
    if isinstance(node, tree.Not):
        return set() if scan(node.part, path, text, sensitive) is None else None
    if isinstance(node, tree.And | tree.Or):
        parts = [scan(part, path, text, sensitive) for part in node.parts]
        found = [lines for lines in parts if lines is not None]
        holds = len(found) == len(parts) if isinstance(node, tree.And) else bool(found)
        return set().union(*found) if holds else None
    return {text.count("\n", 0, start) + 1 for start in starts(node, text, sensitive)} or None


@pytest.mark.parametrize("seed", range(3))
def test_indexed_search_equals_a_plain_scan(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "CHUNK_BYTES", 40)
    monkeypatch.setattr("xref.store.filesets.FEW", [5000, 3, 5000][seed])
    rng = random.Random(seed)
    files = {f"{rng.choice(['one', 'two'])}/{number}.txt": random_text(rng) for number in range(16)}
    index = make_index(tmp_path, files)
    answered = 0
    for _ in range(120):
        node, sensitive = random_query(rng, files), rng.random() < 0.3
        query = tree.to_text(tree.And((node, tree.Case(sensitive))))
        scanned = {path: scan(node, path, text, sensitive) for path, text in files.items()}
        expected = {path: lines for path, lines in scanned.items() if lines is not None}

        result = index.search(query, limit=None, lines=None)
        assert {file.path: {hit.line for hit in file.hits} for file in result.files} == expected, query
        assert (result.total_files, result.total_is_exact) == (len(expected), True), query
        for file in result.files:
            lines = files[file.path].split("\n")
            assert all(hit.text in lines[hit.line - 1] for hit in file.hits), query
        page = index.search(query, limit=3, offset=2, lines=None)
        assert (page.files, page.more) == (result.files[2:5], len(expected) > 5), query
        answered += bool(expected)
    assert answered > 60
