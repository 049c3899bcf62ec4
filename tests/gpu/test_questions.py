"""A GPU engineer's five questions, put to the facade."""

import pytest

from tests.support import CORPUS, make_client, make_index, run_xref
from xref import Place

LOOPS = "src/ops/cuda/CUDALoops.cuh"
POINTWISE = "src/ops/cuda/Pointwise.cu"
REDUCE = "src/ops/cuda/Reduce.cu"
REDUCE_HIP = "src/ops/hip/Reduce.hip"
CPU_KERNELS = "src/ops/cpu/Kernels.cpp"
ALLOCATOR = "src/core/Allocator.cpp"
OPERATORS = "src/ops/ops.yaml"
HALVES = ["third_party/half/half.h", "tools/bench/half/half.h"]


def place(path, snippet, nth=0):
    """Where a snippet of a corpus file starts."""
    lines = enumerate((CORPUS / path).read_text().splitlines(), 1)
    return [Place(path, number, line.index(snippet) + 1) for number, line in lines if snippet in line][nth]


def hits(index, query):
    return [
        (file.path, hit) for file in index.search(query, limit=None, lines=None).files for hit in file.hits
    ]


def spaces(index, path):
    return {symbol.name: symbol.space for symbol in index.outline(path).symbols}


# Where is this kernel launched?


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("elementwise_kernel", [(LOOPS, "launch_elementwise", "blocks, kThreads, 0, cudaStreamPerThread")]),
        ("fill_constant", [(POINTWISE, None, "blocks, cuda::kThreads")]),
        ("gather_rows", [(POINTWISE, "copy_kernel", "grid, cuda::kThreads, 0, cudaStreamPerThread")]),
        (
            "sum_kernel",
            [
                (REDUCE, "sum_cuda", "blocks, kWarpSize, 0, stream"),
                (REDUCE_HIP, "sum_cuda", "dim3(blocks), dim3(kWarpSize), 0, stream"),
            ],
        ),
        ("blend_kernel", []),
    ],
)
def test_launches(corpus_index, kernel, expected):
    found = corpus_index.launches(kernel).launches
    assert sorted((one.path, one.scope and one.scope.name, one.config) for one in found) == expected
    searched = {(path, hit.line) for path, hit in hits(corpus_index, f"launch:{kernel}")}
    assert searched == {(one.path, one.line) for one in found}


def test_kind_kernel_means_global(corpus_index):
    found = {
        hit.text[hit.spans[0][0] - 1 : hit.spans[0][1] - 1] for _, hit in hits(corpus_index, "kind:kernel")
    }
    assert found == {"elementwise_kernel", "fill_constant", "gather_rows", "sum_kernel"}


def test_execution_space_is_read_through_macros(corpus_index):
    assert spaces(corpus_index, LOOPS)["elementwise_kernel"] == "global"
    assert spaces(corpus_index, REDUCE)["shuffle_down"] == "device"
    assert spaces(corpus_index, "include/tessel/Ops.h")["mix"] == "host_device"
    assert spaces(corpus_index, "include/tessel/Ops.h")["fill"] is None
    assert spaces(corpus_index, HALVES[0])["truncate_to_half"] == "host_device"


def test_the_nearest_macro_gives_the_space(tmp_path):
    files = {
        "gpu/m.h": "#define API __device__ inline\n#define ENTRY(n) __global__ __launch_bounds__(n)\n"
        "#define BOTH __host__ API\n#define LOOP LOOP2\n#define LOOP2 LOOP\n",
        "gpu/a.cu": "API int a() { return 0; }\nENTRY(64) void b() {}\nBOTH int c() { return 0; }\n"
        "LOOP int d() { return 0; }\n__host__ void e() {}\n__constant__ int f[4];\n",
        "cpu/m.h": "#define API inline // not __device__\n",
        "cpu/a.cpp": "API int a() { return 0; }\n",
    }
    index = make_index(tmp_path, files)
    expected = {"a": "device", "b": "global", "c": "host_device", "d": None, "e": "host", "f": "device"}
    assert spaces(index, "gpu/a.cu") == expected
    assert spaces(index, "cpu/a.cpp") == {"a": None}


def test_callees_keep_the_chains_that_end_in_a_kernel(corpus_index):
    calls = corpus_index.callees(place(POINTWISE, "blend_kernel("), depth=5, to_kernel=True).calls
    chain = [call.callee.rpartition("::")[2] for call in calls]
    assert chain == ["gpu_kernel", "launch_elementwise", "elementwise_kernel"]
    assert corpus_index.callees(place(CPU_KERNELS, "blend_kernel("), depth=5, to_kernel=True).calls == []


@pytest.mark.parametrize(("start", "kernel"), [("tessel::fill", "fill_constant"), ("sum", "sum_kernel")])
def test_a_chain_crosses_stubs_macros_and_tables(corpus_index, start, kernel):
    calls = corpus_index.callees(start, depth=4, to_kernel=True).calls
    assert f"tessel::{kernel}" in {call.callee for call in calls}


# What is compiled only for ROCm?


def test_only_keeps_what_needs_the_macro(corpus_index):
    found = hits(corpus_index, f"block only:USE_ROCM path:{ALLOCATOR}")
    assert [hit.text.strip() for _, hit in found] == ["hipMalloc(&block, bytes);", "hipFree(block);"]
    assert {hit.condition for _, hit in found} == {"defined(USE_ROCM)"}
    for word in ("cudaStreamSynchronize", "cudaFree"):
        assert hits(corpus_index, word) and not hits(corpus_index, f"{word} only:USE_ROCM")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", ["hipMalloc", "cudaMallocAsync", "cudaMalloc"]),
        ("define:USE_ROCM", ["hipMalloc"]),
        ("undefine:USE_ROCM", ["cudaMallocAsync", "cudaMalloc"]),
        ("undefine:USE_ROCM define:USE_CUDA define:CUDA_VERSION=12040", ["cudaMallocAsync"]),
        ("undefine:USE_ROCM define:CUDA_VERSION=10020", ["cudaMalloc"]),
    ],
)
def test_settings_drop_dead_code(corpus_index, settings, expected):
    found = hits(corpus_index, f'"&block, bytes" {settings}')
    assert [hit.text.strip().partition("(")[0] for _, hit in found] == expected


def test_symbols_carry_their_condition_without_the_guard(corpus_index):
    found = sorted(corpus_index.definition("kWarpSize").definitions, key=lambda symbol: symbol.line)
    assert [symbol.condition for symbol in found] == [
        "defined(USE_ROCM)",
        "!defined(USE_ROCM) && defined(USE_CUDA)",
        "!defined(USE_ROCM) && !defined(USE_CUDA)",
    ]


def test_a_jump_prefers_the_alternative_that_agrees(corpus_index):
    best = corpus_index.definition(place(REDUCE, "shuffle_down(partial")).definitions[0]
    assert (best.path, best.condition) == (REDUCE, "!defined(USE_ROCM)")


# Where is this op registered?


def test_a_stub_leads_to_its_declaration_and_both_kernels(corpus_index):
    call = place("src/ops/Ops.cpp", "blend_stub(out")
    found = {(one.path, one.role) for one in corpus_index.references(call).references}
    assert found >= {
        ("include/tessel/Ops.h", "definition"),
        (CPU_KERNELS, "register"),
        (POINTWISE, "register"),
    }
    kernels = corpus_index.implementations(call).implementations
    assert sorted((one.path, one.name) for one in kernels) == [
        (CPU_KERNELS, "blend_kernel"),
        (POINTWISE, "blend_kernel"),
    ]


def test_an_operator_table_leads_to_the_kernel(corpus_index):
    assert [(path, hit.line) for path, hit in hits(corpus_index, "def:sum")] == [
        (OPERATORS, place(OPERATORS, "sum(").line)
    ]
    best = corpus_index.definition(place(OPERATORS, "sum_cuda")).definitions[0]
    assert (best.path, best.name) == (REDUCE, "sum_cuda")
    calls = corpus_index.callees(Place(best.path, best.line, best.column), to_kernel=True).calls
    assert ("tessel::sum_kernel", 1) in [(call.callee, call.depth) for call in calls]


def test_the_trees_own_macro_rule_applies(corpus_index):
    [flag] = corpus_index.definition(place("src/core/Tensor.cpp", "flag_check_bounds")).definitions
    assert (flag.kind, flag.line) == ("variable", place("src/core/Tensor.cpp", "TESSEL_DEFINE_FLAG").line)


# Which HIP file belongs to this CUDA file?


def test_twins(corpus_index):
    def twins(path):
        return [(twin.path, twin.exists) for twin in corpus_index.twin(path).twins]

    assert twins(REDUCE) == [(REDUCE_HIP, True)]
    assert twins(REDUCE_HIP) == [(REDUCE, True)]
    assert twins(LOOPS) == [("src/ops/hip/HIPLoops.cuh", False)]


def test_the_file_page_leads_to_the_twin_and_shows_conditions(corpus_index):
    client = make_client(corpus_index)
    page = client.get(f"/xref/{REDUCE_HIP}").text
    assert f"/xref/{REDUCE}" in page and f"/twin/{REDUCE_HIP}" in page
    assert "!defined(USE_ROCM)" in page
    assert "renamed" in client.get(f"/twin/{REDUCE}").text


def test_a_hipified_file_ranks_after_its_source(corpus_index):
    assert corpus_index.file(REDUCE_HIP).generated and not corpus_index.file(REDUCE).generated
    assert [file.path for file in corpus_index.search("shuffle_down").files] == [REDUCE, REDUCE_HIP]


def test_backslashes_in_an_include_resolve(tmp_path):
    index = make_index(
        tmp_path, {"a.hip": "#include <lib/hip\\Loops.cuh>\n", "lib/hip/Loops.cuh": "int a;\n"}
    )
    assert [one.path for one in index.definition(Place("a.hip", 1, 12)).definitions] == ["lib/hip/Loops.cuh"]
    assert [one.path for one in index.includers("lib/hip/Loops.cuh").includers] == ["a.hip"]


# Which files are copies?


def test_copies_fold_only_on_request(corpus_index):
    info = corpus_index.file(HALVES[0])
    assert info.copies == HALVES[1:]
    for query in ("def:Bits", f"sha256:{info.sha256[:12]}"):
        assert sorted(file.path for file in corpus_index.search(query).files) == HALVES
    [folded] = corpus_index.search("def:Bits", fold_copies=True).files
    assert sorted([folded.path, *folded.copies]) == HALVES


def test_piped_output_lists_each_copy(tmp_path):
    make_index(tmp_path, {"a/x.h": "int shared;\n", "b/x.h": "int shared;\n"})
    printed = run_xref("search", "shared", "--index", tmp_path / "index", cwd=tmp_path / "tree").stdout
    assert sorted(printed.splitlines()) == ["a/x.h:1:5:int shared;", "b/x.h:1:5:int shared;"]


# Launches that do not name their kernel


INDIRECT = """\
template <class T> __global__ void by_pointer(T* p) {}
template <class T> __global__ void by_macro(T* p) {}
__global__ void by_function(int* p) {}
__global__ void only_measured(int* p) {}
template <class T> __global__ void special(T* p);
template <> __global__ void special<float>(float* p) {}
#define RUN(n, Kernel, ...) Kernel<int><<<n, 2>>>(__VA_ARGS__)
template <class K> void run(int n, K kernel, int* p) { kernel<<<n, 3>>>(p); }
template <class T> void go(int* p, T* q, bool wide) {
  auto chosen = wide ? &by_pointer<long> : nullptr;
  chosen<<<1, 1>>>(p);
  RUN(size(p, 1), by_macro, p);
  run(4, by_function, p);
  run(occupancy(only_measured), by_function, p);
  special<T><<<5, 5>>>(q);
}
"""


def test_indirect_launches_are_possible_ones(tmp_path):
    index = make_index(tmp_path, {"a.cu": INDIRECT})

    def launches(target):
        return [(one.line, one.config, one.confidence) for one in index.launches(target).launches]

    assert launches("by_pointer") == [(10, "1, 1", "possible")]
    assert launches("chosen") == [(11, "1, 1", "possible")]
    assert launches("by_macro") == [(12, "n, 2", "possible")]
    assert launches("by_function") == [(13, "n, 3", "possible"), (14, "n, 3", "possible")]
    assert launches("only_measured") == []
    assert [found[:2] for found in launches(Place("a.cu", 6, 30))] == [(15, "5, 5")]
