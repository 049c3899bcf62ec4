"""The JSON API: its shapes, its description and its errors."""

import jsonschema
import pytest

import xref
from tests.support import make_client, make_index

NORM = """\
#include "base.h"
namespace ops {
__global__ void scale(float* p) {}
struct Norm : Base {
  void launch(bool dense) {
    bool contiguous = dense;
    scale<<<1, 32>>>(nullptr);
  }
};
}
"""
LONG = "".join(f"int v{n}; // {'x' * 40}\n" for n in range(3000))
FILES = {
    "cuda/norm.cu": NORM,
    "cuda/base.h": "struct Base {};\n",
    "copy/base.h": "struct Base {};\n",
    "long.c": f"int first;\n#ifdef WIDE\n{LONG}#endif\nint last;",
    "latin.c": "// café\r\nint x;\n".encode("latin-1"),
    "slot.h": "#define TWICE(x) (2 * x)\ntemplate <class T> struct Slot {};\n"
    "template <class T> struct Slot<T*> {};\nint ten = TWICE(5);\n",
    "empty.c": "",
    "blob.bin": b"\0\1\2",
}

# For each route, a request whose answer is not empty.
REQUESTS = {
    "search": "q=contiguous&context=1",
    "facets": "q=Base",
    "suggest": "q=sca",
    "symbols": "q=scale",
    "outline": "path=cuda/norm.cu&locals=true",
    "definition": "path=cuda/norm.cu&line=7&column=5",
    "references": "name=scale&limit=all",
    "callers": "name=scale",
    "callees": "name=Norm::launch&depth=2",
    "implementations": "path=cuda/base.h&line=1&column=8",
    "bases": "name=Norm",
    "hierarchy": "name=Norm",
    "paths": "from=Norm::launch&to=scale",
    "launches": "name=scale",
    "kernels": "name=scale",
    "type": "path=cuda/norm.cu&line=6&column=10",
    "expand": "name=TWICE(2)",
    "explain": "path=slot.h&line=4&column=11",
    "specialisations": "name=Slot<int*>",
    "includers": "path=cuda/base.h",
    "twin": "path=cuda/norm.cu",
    "file": "path=cuda/base.h",
    "read": "path=long.c&first_line=2&last_line=4",
    "folder": "",
    "files": "q=nrm",
    "trace": "text=cuda/norm.cu:7:5: error: no",
    "status": "",
    "health": "",
    "openapi.json": "",
}
# tests/history and tests/revisions hold these against the description.
OF_GIT = ("history", "commits", "blame", "diff", "patch", "changes", "revisions", "timeline")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return make_index(tmp_path_factory.mktemp("api"), FILES)


@pytest.fixture(scope="module")
def client(index):
    return make_client(index)


def test_the_description_covers_every_route_and_method(client):
    rules = [
        rule
        for rule in client.application.url_map.iter_rules()
        if rule.endpoint.startswith(("api.", "hooks."))
    ]
    served = {rule.rule: {method.lower() for method in rule.methods - {"HEAD", "OPTIONS"}} for rule in rules}
    described = client.get("/api/openapi.json").json["paths"]
    assert {path: set(operations) for path, operations in described.items()} == served
    assert {f"/api/{name}" for name in (*REQUESTS, *OF_GIT, "sync")} == set(served)


@pytest.mark.parametrize("name", REQUESTS)
def test_real_replies_match_the_description(client, name):
    description = client.get("/api/openapi.json").json
    operation = description["paths"][f"/api/{name}"]["get"]
    for schema in description["components"]["schemas"].values():
        schema["additionalProperties"] = False
    reply = client.get(f"/api/{name}?{REQUESTS[name]}")
    assert reply.status_code == 200
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema.validate(reply.json, {**schema, "components": description["components"]})
    assert any(reply.json.values())
    assert set(reply.request.args) <= {parameter["name"] for parameter in operation.get("parameters", ())}


def test_a_hit(client):
    (file,) = client.get("/api/search?q=contiguous").json["files"]
    (hit,) = file["hits"]
    assert (file["path"], file["language"], file["total_hits"]) == ("cuda/norm.cu", "cuda", 1)
    assert (hit["line"], hit["spans"], hit["kind"], hit["condition"]) == (6, [[10, 20]], "local", None)
    assert (
        hit["scope"].items() >= {"name": "launch", "qualified_name": "ops::Norm::launch", "line": 5}.items()
    )


def test_a_posted_buffer_is_resolved_against(client):
    body = {
        "path": "cuda/norm.cu",
        "line": 3,
        "column": 18,
        "text": "\nint fresh;\nint f() { return fresh; }",
    }
    (found,) = client.post("/api/definition", json=body).json["definitions"]
    assert (found["name"], found["line"]) == ("fresh", 2)
    assert client.post("/api/outline", json={"path": "cuda/norm.cu", "text": ""}).json["symbols"] == []


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("search", 400, "`q`"),
        ("search?q=a&limit=-1", 400, "limit"),
        ("search?q=a&limit=0", 400, "limit"),
        ("search?q=a&limit=٣", 400, "limit"),
        ("search?q=a&offset=" + "9" * 5000, 400, "offset"),
        ("search?q=a&sort=size", 400, "sort"),
        ("search?q=" + "a" * 50_000, 413, "characters"),
        ("outline?path=cuda/norm.cu&locals=maybe", 400, "locals"),
        ("outline?path=../index/current", 404, "not in the index"),
        ("outline?path=Norm.cu", 404, "did you mean cuda/norm.cu?"),
        ("outline?path=cuda/", 404, "is a folder"),
        ("outline?path=blob.bin", 404, "binary"),
        ("definition?path=cuda/norm.cu&line=1", 400, "column"),
        ("definition?path=cuda/norm.cu&line=99&column=1", 400, "99"),
        ("definition?path=cuda/norm.cu&line=x&column=1", 400, "line"),
        ("read?path=cuda/norm.cu&first_line=11", 400, "no line 11"),
        ("folder?path=cud", 404, "no folder"),
        ("nothing", 404, "openapi"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests_name_their_cause(client, address, status, cause):
    reply = client.get(f"/api/{address}")
    assert reply.status_code == status
    assert cause in reply.json["error"]


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"[1]", 400), (b"\xff", 400), (b'{"line": {}}', 400), (b" " * 2**25, 413)],
    ids=lambda value: str(value)[:20],
)
def test_bad_bodies(client, body, status):
    reply = client.post("/api/definition", data=body)
    assert (reply.status_code, list(reply.json)) == (status, ["error"])


def test_a_body_of_unstated_length_is_refused_past_the_limit(client):
    unstated = {"wsgi.input_terminated": True, "CONTENT_LENGTH": ""}
    assert client.post("/api/definition", data=b" " * 2**25, environ_overrides=unstated).status_code == 413


def test_before_there_is_an_index(tmp_path):
    client = make_client(xref.Index(tmp_path / "none"))
    assert client.get("/api/status").json["ready"] is False
    assert client.get("/api/search?q=a").status_code == client.get("/api/health").status_code == 503
    assert not (tmp_path / "none").exists()


def test_file_facts_and_original_bytes(index):
    assert index.file("cuda/base.h").copies == ["copy/base.h"]
    assert (index.file("empty.c").lines, index.read("empty.c").lines) == (0, [])
    for path in ("latin.c", "long.c", "empty.c"):
        assert index.original(path) == index.disk_path(path).read_bytes()


@pytest.mark.parametrize(("first", "last"), [(1, 1), (600, 2100), (1023, 1025), (3003, 9999), (1, None)])
def test_any_range_of_lines_can_be_read(index, first, last):
    assert (
        index.read("long.c", first_line=first, last_line=last).lines
        == FILES["long.c"].split("\n")[first - 1 : last]
    )


def test_a_condition_that_spans_chunks_is_one_range(index):
    (arm,) = index.read("long.c", first_line=500, last_line=2500).conditions
    assert (arm.first_line, arm.last_line, arm.condition) == (500, 2500, "defined(WIDE)")


def test_folders_sum_what_is_below_them(index):
    entries = index.folder().entries
    assert [entry.name for entry in entries] == ["copy", "cuda", "empty.c", "latin.c", "long.c", "slot.h"]
    assert (entries[1].is_folder, entries[1].files, entries[1].lines) == (True, 2, 11)


def test_the_finder_puts_names_before_scattered_letters(index):
    assert index.find_files("CU base").paths == ["cuda/base.h"]
    assert index.find_files("no").paths[0] == "cuda/norm.cu"
    assert index.find_files("]^\\").paths == []


def test_the_finder_puts_a_whole_stem_before_scattered_letters(tmp_path):
    index = make_index(tmp_path, {"a_couple.h": "a", "stoup_lee.h": "b", "python_tuples.h": "c"})
    assert index.find_files("tuple.h").paths == ["python_tuples.h", "stoup_lee.h"]
