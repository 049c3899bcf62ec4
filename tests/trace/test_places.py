"""Which place a line means, and how sure that is."""

import random

import pytest

import xref
from tests.repositories import Repo
from tests.support import index_tree, make_index
from xref.trace import messages

FILES = {
    "lib/grid/shapes.cpp": """\
namespace geo {
struct Box {}; struct Ball {};
using Sizes = std::vector<int64_t>;
void grow(Box& box, int by) {}
void grow(Box& box, double by) {}
void grow(const Ball& ball, const Sizes& by) {}
void grow(Box* box) {
  check(box, "grow: there is no box to grow");
}
template <class T, int N> struct Slot { void put(T) {} };
template <class T> struct Slot<T*, 1> { void put(T*) {} };
template <> struct Slot<float, 2> { void put(float) {} };
template <class T> void scale(T) {}
template <> void scale<Box>(Box) {}
struct Grid {
  int at(int) { return 0; }
  int at(int) const { return 1; }
  void later();
};
template <class T> __global__ void fill(T* out, int64_t count) {}
template <class T> struct Pair<T, T> { void swap() {} };
template <class T, class U> struct Pair { void swap() {} };
}
TEST(Grid, Grows) {}
namespace geo { inline namespace abi2 { void tilt(int) {} } }
namespace std { template <> struct hash<geo::Box> { size_t operator()(geo::Box) const {} }; }
namespace geo { template <> struct Traits<Foreign> { void name() {} }; }
""",
    "lib/cpu/step.c": 'static void step(void) {\n  die("the step has left the grid at %d", x);\n}\n',
    "lib/gpu/step.c": 'static void step(void) {\n  die("the step has left the grid at %d", x);\n}\n'
    "void launch_steps(void) {}\n",
    "lib/io.cpp": """\
void report(int row) {
  out << "could not read the table at row " << row;
  for (auto cell : cells) out << cell;
  out << " and so the whole import was dropped";
  reply("-BUSY another import is still running\\r\\n");
  puts("找不到这个表格文件");
}
int main() {}
void* malloc(size_t size) {}
""",
    "python/geo/tools/random.py": """\
class Die:
    @cached
    def roll(self):
        '''Raises: the die has fallen off the table.'''
        return self.pick(self.sides)

class Coin:
    def roll(self):
        raise ValueError(f"a coin has no side called {side} at all")
""",
    "tests/test_step.py": 'expect("the step has left the grid at 12 today")\n',
    "ops/native_functions.yaml": "- func: add.Tensor(Tensor a) -> Tensor\n"
    "- func: add.out(Tensor a) -> Tensor\n- func: neg(Tensor a) -> Tensor\n",
    "ops/library.cpp": 'TORCH_LIBRARY(mine, m) {\n  m.def("add.Tensor(Tensor a) -> Tensor");\n}\n',
}
SHAPES = "/ci/src/lib/grid/shapes.cpp"
RANDOM = '  File "/venv/lib/python3.12/site-packages/geo/tools/random.py"'

# Each text, and the places of its last frame. `?` marks one that is only possible.
PLACES = {
    # Overloads and specialisations
    "geo::grow(geo::Box&, int)": "shapes.cpp:4",
    "_ZN3geo4growERNS_3BoxEd": "shapes.cpp:5",
    "?grow@geo@@YAXAEAUBox@1@N@Z": "shapes.cpp:5",
    "geo::grow(geo::Ball const&, std::vector<long, std::allocator<long> > const&)": "shapes.cpp:6",
    "geo::grow(geo::Box&, char, char)": "shapes.cpp:4? shapes.cpp:5? shapes.cpp:6? shapes.cpp:7?",
    "#2  0x4011 in geo::grow (box=0x7ffe)": "shapes.cpp:7",
    "geo::Slot<int, 1>::put(int)": "shapes.cpp:10",
    "geo::Slot<int*, 1>::put(int*)": "shapes.cpp:11",
    "geo::Slot<int*, 2>::put(int*)": "shapes.cpp:10",
    "geo::Slot<float, 2>::put(float)": "shapes.cpp:12",
    "geo::Pair<int, int>::swap()": "shapes.cpp:21",
    "geo::Pair<int, long>::swap()": "shapes.cpp:22",
    "void geo::scale<geo::Ball>(geo::Ball)": "shapes.cpp:13",
    "void geo::scale<geo::Box>(geo::Box)": "shapes.cpp:14",
    "geo::Grid::at(int)": "shapes.cpp:16",
    "_ZNK3geo4Grid2atEi": "shapes.cpp:17",
    "undefined reference to `geo::Grid::later()'": "shapes.cpp:18",
    "undefined reference to `vtable for geo::Grid'": "shapes.cpp:15",
    "void geo::fill<float>(float*, long)": "shapes.cpp:20",
    "void fill<float>(T1 *, long)": "shapes.cpp:20",
    "void geo::moved::fill<float>(float*, long)": "shapes.cpp:20?",
    "geo::v9::Grid::at(int)": "shapes.cpp:16",
    "geo::abi2::tilt(int)": "shapes.cpp:25",
    "geo::tilt(unsigned __int128)": "shapes.cpp:25?",
    "std::hash<geo::Box>::operator()(geo::Box) const": "shapes.cpp:26",
    "std::hash<int>::operator()(int) const": "",
    "geo::Traits<int>::name()": "shapes.cpp:27?",
    "geo::Grid::~Grid()": "shapes.cpp:15",
    "geo::grow(geo::Box*)::{lambda()#1}::operator()() const": "shapes.cpp:7",
    "    @ 0x4011 Grid_Grows_Test::TestBody()": "shapes.cpp:24",
    # The function wins over the line
    f"#1 0x4011 in geo::grow(geo::Box*) {SHAPES}:8:3": "shapes.cpp:8",
    f"#1 0x4011 in geo::grow(geo::Box*) {SHAPES}:5:3": "shapes.cpp:7 shapes.cpp:5?",
    "#1 0x4011 in geo::grow(geo::Box*) /ci/old/place.cpp:5:3": "shapes.cpp:7",
    f"#1 0x4011 in geo::shrink(geo::Box*) {SHAPES}:5:3": "shapes.cpp:5?",
    f"{RANDOM}, line 2, in roll": "random.py:2",
    f"{RANDOM}, line 70, in roll\n    return self.pick(self.sides)": "random.py:5",
    f"{RANDOM}, line 9, in roll\n    return self.pick(self.sides)": "random.py:5",
    f"{RANDOM}, line 9, in roll\n    return something_else()": "random.py:9?",
    "E0304 10:11:12.123456 7 shapes.cpp:90] grow: there is no box to grow": "shapes.cpp:8",
    # Paths
    "C:\\Work\\LIB\\gpu\\step.c(2): error C2065: no": "gpu/step.c:2",
    "../gpu/step.c:2:1: error: no": "gpu/step.c:2",
    "step.c:2:1: error: no": "step.c:2? step.c:2?",
    "lib/gpu/step.c:99:1: error: no": "gpu/step.c:4?",
    "launch_steps+0x1/0x9\nstep+0x1/0x9": "gpu/step.c:1? cpu/step.c:1?",
    # Outside
    "/other/project/step.c:2:1: error: no": "",
    '  File "/usr/lib/python3.12/random.py", line 3, in roll': "",
    '  File "/venv/site-packages/numpy/tools/random.py", line 3, in roll': "",
    "#4 0x4011 in main /home/user/demo.cpp:8": "",
    "std::Grid::at(int)": "",
    "frame #1: main + 0x1 (0x7f in /usr/bin/python3)\nframe #2: _start + 0x1 (0x7f in /usr/bin/python3)": "",
    "frame #1: malloc + 0x1 (0x7f in /lib/libc.so.6)": "io.cpp:9?",
    "frame #1: main + 0x1 (0x7f in ./demo)": "io.cpp:8?",
    # Messages
    "RuntimeError: grow: there is no box to grow": "shapes.cpp:8",
    "grow(): there is no box to grow": "",
    "could not read the table at row 12 and so the whole import was dropped": "io.cpp:4",
    "(error) BUSY another import is still running": "io.cpp:5",
    "找不到这个表格文件": "io.cpp:6",
    "ValueError: a coin has no side called edge at all": "random.py:9",
    "launch_steps+0x1/0x9\nthe step has left the grid at 12 today": "gpu/step.c:2? cpu/step.c:2?",
    "#0  step () at lib/gpu/step.c:2\nError: the step has left the grid at 1": "gpu/step.c:2",
    "OSError: the die has fallen off the table.": "",
    # Schema names
    "aten::add.Tensor": "native_functions.yaml:1",
    "torch.ops.aten.neg.default": "native_functions.yaml:3",
    "aten::add": "native_functions.yaml:1? native_functions.yaml:2?",
    "mine::add.Tensor": "library.cpp:2",
    "theirs::add.Tensor": "",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return make_index(tmp_path_factory.mktemp("places"), FILES)


@pytest.mark.parametrize("text", PLACES)
def test_places(index, text):
    places = [place for frame in index.trace(text).frames[-1:] for place in frame.places]
    found = [f"{place.path}:{place.line}{'?' * (place.confidence == 'possible')}" for place in places]
    wanted = PLACES[text].split()
    assert len(found) == len(wanted) and all(map(str.endswith, found, wanted)), found


def test_a_frame_says_why_its_place_is_another(index):
    (frame,) = index.trace(f"#1 0x4011 in geo::grow(geo::Box*) {SHAPES}:16:3", context=1).frames
    assert "line 16 is in geo::Grid::at" in frame.note and "another release" in frame.note
    assert frame.text[frame.span[0] - 1 : frame.span[1] - 1] == f"{SHAPES}:16:3"
    place = frame.places[0]
    assert (place.function, place.first_line, place.code[1]) == ("geo::grow", 6, "void grow(Box* box) {")


def test_a_message_is_not_sure_if_files_were_left_unread(index, monkeypatch):
    monkeypatch.setattr(messages, "MOST_FILES", 1)
    (frame,) = index.trace("the step has left the grid at 3").frames
    assert [place.confidence for place in frame.places] == ["possible"] and "likeliest files" in frame.note


def test_damaged_lines_give_fewer_places_and_no_exception(index):
    chance, texts = random.Random(1), list(PLACES)
    lines = []
    for _ in range(600):
        one, other = chance.sample(texts, 2)
        mark = chance.choice(["", "", "<", ")", "::", "\0", "\ud800", ",", " ", "0"])
        lines.append(one[: chance.randrange(len(one))] + mark + other[chance.randrange(len(other)) :])
    places = [place for frame in index.trace("\n".join(lines), limit=None).frames for place in frame.places]
    assert places and all(0 < place.line <= FILES[place.path].count("\n") for place in places)


def test_a_trace_is_read_at_a_revision(tmp_path, index):
    old = 'void step() {\n  die("the step has left the grid");\n}\n'
    repo = Repo(tmp_path / "tree")
    revision = repo.commit("Start", {"lib/step.c": old})
    repo.commit("Add a function", {"lib/step.c": f"void first() {{\n\n}}\n{old}"})
    versioned = index_tree(tmp_path / "tree", tmp_path)
    text = "#0  step () at lib/step.c:2\nstep+0x1/0x9\nError: the step has left the grid\nfirst+0x1/0x9"

    def lines(**options):
        frames = versioned.trace(text, **options).frames
        return [frame.places[0].line if frame.places else None for frame in frames]

    assert (lines(), lines(rev=revision)) == ([4, 4, 5, 1], [2, 1, 2, None])
    assert "still in the tree" in versioned.trace(text, rev=revision).frames[-1].note
    with pytest.raises(xref.NotFound, match="no commit v9"):
        versioned.trace(text, rev="v9")
    with pytest.raises(xref.NotFound, match="git"):
        index.trace(text, rev="v9")
