"""Where hipify would write a twin: that depends on whether the file belongs to PyTorch or to an extension."""

import pytest

from tests.support import make_index

AWAITED = {
    "csrc/attention.cu": ["csrc/attention.hip"],
    "csrc/ops.cuh": ["csrc/ops_hip.cuh"],
    "csrc/cuda/ops.cuh": ["csrc/hip/ops.cuh"],
    "third_party/nvfuser/runtime/grid.cu": [],
    "caffe2/operators/relu.cu": ["caffe2/operators/hip/relu.hip"],
    "cuda/pytorch/modules/loss.cu": ["cuda/pytorch/modules/hip/loss.hip"],
    "cuda/pytorch/third_party/nvfuser/grid.cu": [],
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    files = dict.fromkeys([*AWAITED, "cuda/pytorch/tools/amd_build/build_amd.py"], "a;\n")
    return make_index(tmp_path_factory.mktemp("awaited"), files)


@pytest.mark.parametrize(("source", "twins"), AWAITED.items())
def test_the_path_that_hipify_would_write(index, source, twins):
    assert [twin.path for twin in index.twin(source).twins] == twins
