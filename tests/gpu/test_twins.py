import random

import pytest

from tests.support import make_index
from xref.languages.hipify import without_renames
from xref.navigate.twins import hip_path

PAIRS = {
    "native/cuda/CUDALoops.cuh": "native/hip/HIPLoops.cuh",
    "caffe2/operators/relu_op.cu": "caffe2/operators/hip/relu_op.hip",
    "src/THC/THCAtomics.cuh": "src/THH/THHAtomics.cuh",
    "ops/cuda/ship_cuda.cu": "ops/hip/ship_hip.hip",
    "ops/Cuda/Cuda.cu": "ops/Cuda/hip/Cuda.hip",
    "top.cu": "hip/top.hip",
}
OTHER_PAIRS = {
    "extension/scan.cu": "extension/scan.hip",
    "extension/scan.h": "extension/scan_hip.h",
    "extension/scan_cuda.cpp": "extension/scan_hip.cpp",
    "cuda-work/lib/sort.cu": "cuda-work/lib/hip/sort.hip",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    lonely = ["a/cuda/one.cu", "a/plain.cpp", "a/hip/orphan.hip", "b/relu_op.cu", "torch/cuda/Module.cpp"]
    pairs = PAIRS | OTHER_PAIRS
    return make_index(
        tmp_path_factory.mktemp("twins"), dict.fromkeys([*pairs, *pairs.values(), *lonely], "int a;")
    )


def twins(index, path):
    return [(twin.path, twin.exists) for twin in index.twin(path).twins]


def test_paths_map_forwards():
    assert {source: hip_path(source) for source in PAIRS} == PAIRS


@pytest.mark.parametrize(("source", "twin"), (PAIRS | OTHER_PAIRS).items())
def test_files_pair_both_ways(index, source, twin):
    assert twins(index, source) == [(twin, True)]
    assert twins(index, twin) == [(source, True)]


def test_only_a_cuda_file_awaits_a_twin(index):
    assert twins(index, "a/cuda/one.cu") == [("a/hip/one.hip", False)]
    for path in ("a/plain.cpp", "a/hip/orphan.hip", "torch/cuda/Module.cpp"):
        assert twins(index, path) == []


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("cudaStream_t s = getCUDAStream();", "hipStream_t s = getHIPStreamMasqueradingAsCUDA();"),
        ("#include <cuda_runtime.h>", "#include <hip/hip_runtime.h>"),
        ("#include <lib/cuda/CUDALoops.cuh>", "#include <lib/hip/HIPLoops.cuh>"),
        ("k<T><<<g, b>>>(p);", "hipLaunchKernelGGL(( k<T>), dim3(g), dim3(b), 0, 0, p);"),
        ("k<<<g, b, 0, s>>>();", "hipLaunchKernelGGL(HIP_KERNEL_NAME(k), g, b, 0, s);"),
        (
            "k<A, B>\n<<<std::min(a, b),\n  dim3(x, y),\n  n>>>(\n  p);",
            "hipLaunchKernelGGL(( k<A, B>)\n, dim3(::min(a, b)),\n  dim3(dim3(x, y)),\n  n, 0,\n  p);",
        ),
        ("cublasHandle_t h;", "rocblas_handle h;"),
    ],
)
def test_renames_are_played_down(cuda, hip):
    assert without_renames(cuda.split("\n")) == without_renames(hip.split("\n"))


@pytest.mark.parametrize(
    ("cuda", "hip"),
    [
        ("cudaFree(p);", "hipMalloc(p);"),
        ("int lanes = 32;", "int lanes = 64;"),
        ("x = (a + b) * c;", "x = a + b * c;"),
        ("(a + b) * 2,", "a + b * 2,"),
        ("pad(out, 0, n,", "pad(out, n, 0,"),
        ('puts("a b");', 'puts("ab");'),
        ("unsigned x;", "unsignedx;"),
        ("k<<<g, b>>>(0, n);", "hipLaunchKernelGGL(k, g, b, 0, 0, n, 0);"),
        ("k<<<g, b, n>>>(p);", "hipLaunchKernelGGL(k, g, b, 0, n, p);"),
        ("k<<<(a + b) * 2, c>>>(p);", "hipLaunchKernelGGL(k, dim3(a + b * 2), c, 0, 0, p);"),
        ("k<<<dim3(a, b), c>>>(p);", "hipLaunchKernelGGL(k, a, dim3(b, c), 0, 0, p);"),
        ("k<<<g, 128>>>(p);", "hipLaunchKernelGGL(k, dim3(g), dim3(256), 0, 0, p);"),
    ],
)
def test_other_changes_stand_out(cuda, hip):
    assert without_renames(cuda.split("\n")) != without_renames(hip.split("\n"))


def test_any_text_keeps_its_number_of_lines():
    pieces = [
        "k",
        "<<<",
        ">>>",
        "(",
        ")",
        ",",
        "0",
        "dim3",
        "hipLaunchKernelGGL",
        '"',
        "\n",
        "\\",
        "#include <cub/",
    ]
    chance = random.Random(3)
    for _ in range(2000):
        lines = " ".join(chance.choices(pieces, k=chance.randrange(25))).split("\n")
        assert len(without_renames(lines)) == len(lines)
