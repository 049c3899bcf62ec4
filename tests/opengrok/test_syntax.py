"""OpenGrok's query syntax: which files each query finds, and what is refused."""

import random
from urllib.parse import urlencode

import pytest

from tests.support import make_client, make_index
from web.opengrok.fields import translate
from web.opengrok.projects import Projects
from xref import XrefError
from xref.model.querytree import to_text
from xref.query.parser import parse

FILES = {
    "a/b/Tensor.h": "int is_contiguous; // red\n",
    "a/TensorImpl.cpp": "void run() { p->next = Format::Contiguous; } // red green\n",
    "b/x/a.cu": "void go() { p -\n > next; x=0; v[i]; run(); } // green blue\n",
    "latest/notes.txt": "red one two three blue recieve AND\n",
    "test/my file.py": "def run():\n    return 'blue'\n",
    "test/m.hs": "main = 1\n",
}
H, CPP, CU, TXT, PY, HS = FILES

FOUND = [
    ({"full": "contiguous"}, [CPP]),
    ({"full": "*contiguous"}, [H, CPP]),
    ({"full": "gr??n"}, [CPP, CU]),
    ({"full": "red green"}, [CPP]),
    ({"full": "+red && green^4"}, [CPP]),
    ({"full": "green || one"}, [CPP, CU, TXT]),
    ({"full": "red -green"}, [H, TXT]),
    ({"full": "red !green NOT blue"}, [H]),
    ({"full": "red AND NOT (green OR blue)"}, [H]),
    ({"full": "red green OR blue"}, [H, CPP, TXT]),  # Lucene: only `red` is required.
    ({"full": "red (green OR blue)"}, [CPP, TXT]),
    ({"full": '"AND"'}, [TXT]),
    ({"full": '"red green"'}, [CPP]),
    ({"full": '"red blue"~3'}, [TXT]),
    ({"full": '"red blue"~2'}, []),
    ({"full": "receive~"}, [TXT]),
    ({"full": "grean~1"}, [CPP, CU]),
    ({"full": "/gre+n/"}, [CPP, CU]),
    ({"full": "/gre/"}, []),
    ({"full": '"p->next"'}, [CPP, CU]),
    ({"full": '"x = 0"'}, [CU]),
    ({"full": r"v\[i\]"}, [CU]),
    ({"full": r"run\(\)"}, [CPP, CU, PY]),
    ({"full": "Format::Contiguous"}, [CPP]),
    ({"full": r"Format\:\:Contiguous"}, [CPP]),
    ({"full": "defs:run -path:test"}, [CPP]),
    ({"full": "defs:(run OR go) type:cxx"}, [CPP, CU]),
    ({"full": "*:*", "path": "test"}, [HS, PY]),
    ({"defs": "run"}, [CPP, PY]),
    ({"defs": "Run"}, []),
    ({"defs": '"run()"'}, [CPP, PY]),
    ({"defs": "is_*"}, [H]),
    ({"defs": "/g[aeo]/"}, [CU]),
    ({"refs": "run"}, [CPP, CU, PY]),
    ({"refs": "green"}, []),
    ({"refs": '"p->next = Format"'}, [CPP]),
    ({"refs": '"p->next = format"'}, []),
    ({"refs": '"next;x = 0;"'}, [CU]),
    ({"refs": '"p next"'}, [CPP, CU]),
    ({"refs": '"next p"'}, []),
    ({"refs": '"red green"'}, []),
    ({"refs": '"p next"', "full": "blue"}, [CU]),
    ({"refs": "contiguous"}, []),
    ({"path": "tensor"}, [H]),
    ({"path": "Tensor*"}, [H, CPP]),
    ({"path": "*.cpp"}, [CPP]),
    ({"path": ".cu"}, [CU]),
    ({"path": "a/b"}, [H, CU]),
    ({"path": '"a/b"'}, [H]),
    ({"path": '"my file.py"'}, [PY]),
    ({"path": '"/tree/a/"'}, [H, CPP]),
    ({"path": '"/tree/"', "full": "green"}, [CPP, CU]),
    ({"path": "/tree/a/b/Tensor.h"}, [H]),
    ({"path": "/te[sx]t/"}, [HS, PY]),
    ({"full": "blue", "path": "-test"}, [CU, TXT]),
    ({"type": "c"}, [H]),
    ({"type": "cxx"}, [H, CPP, CU]),
    ({"type": "plain", "full": "red"}, [TXT]),
    ({"type": "Python OR haskell"}, [HS, PY]),
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return make_client(make_index(tmp_path_factory.mktemp("syntax"), FILES), prefix="/source")


@pytest.mark.parametrize(("boxes", "paths"), FOUND, ids=str)
def test_the_api_and_an_old_link_find_these_files(client, boxes, paths):
    reply = client.get("/source/api/v1/search", query_string=boxes).json
    assert sorted(reply.get("results", reply)) == sorted(f"/tree/{path}" for path in paths)
    page = client.get(f"/source/search?{urlencode(boxes)}&xrd=1").location
    native = client.get(page.replace("/search", "/api/search")).json
    assert sorted(file["path"] for file in native["files"]) == sorted(paths)


@pytest.mark.parametrize(
    ("box", "query", "named"),
    [
        ("full", "[a TO b]", "range"),
        ("full", "{a TO b}", "range"),
        ("full", "date:2020", "field `date`"),
        ("full", "/a<1-9>/", "operator <"),
        ("full", "/a[/", "regex"),
        ("full", "a.b*", "wildcard across punctuation"),
        ("full", "a*~", "fuzzy"),
        ("full", '"open', "quote is not closed"),
        ("full", "(a", "not closed"),
        ("full", "a)", "closes nothing"),
        ("full", "a AND", "lacks its term"),
        ("full", "OR a", "lacks its term"),
        ("full", "v[i]", r"`\[` is out of place"),
        ("full", "a\\", "out of place"),
        ("full", "--count", "two signs"),
        ("full", "(" * 50 + "a" + ")" * 50, "nested"),
        ("defs", "run~", "fuzzy"),
        ("refs", '"a b"~2', "proximity"),
        ("refs", r"\+\+", "takes a name"),
        ("hist", "/a/", "regex"),
        ("type", "elf", "binary"),
        ("type", "klingon", "klingon"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(box, query, named):
    with pytest.raises(XrefError, match=named):
        translate({box: query}, Projects(("tree",), "tree"))


def test_any_query_is_refused_or_survives_the_redirect():
    pieces = [
        *'abé*?~^2:/\\"()[]-+!. ',
        " ",
        " AND ",
        " OR ",
        "NOT ",
        "::",
        "path:",
        "defs:",
        "tree",
        "operator",
    ]
    chance, accepted = random.Random(1), 0
    for _ in range(4000):
        box = chance.choice(["full", "full", "defs", "path", "hist"])
        query = "".join(chance.choices(pieces, k=chance.randrange(1, 7)))
        try:
            node = translate({box: query}, Projects(("tree",), "tree"))
        except XrefError:
            continue
        accepted += 1
        text = to_text(node, " ")
        assert to_text(parse(text), " ") == text, (box, query)
    assert accepted > 1000
