"""A framework with an operator table, an extension of it, and a library that launches through pointers."""

FILES = {
    "ATen/native/native_functions.yaml": """\
- func: blend(Tensor self, Tensor end) -> Tensor
  structured_delegate: blend.out
  dispatch:
    SparseCUDA: blend_sparse

- func: blend_(Tensor(a!) self, Tensor end) -> Tensor(a!)
  variants: method
  structured_delegate: blend.out

- func: blend.out(Tensor self, Tensor end, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU, CUDA: blend_out

- func: ripple(Tensor self) -> Tensor
  python_module: nn
  dispatch:
    CPU: ripple_cpu
    CUDA: ripple_cuda

- func: smooth(Tensor self) -> Tensor

- func: tidy(Tensor self) -> Tensor
  dispatch:
    CUDA: tidy_cuda

- func: wipe(Tensor self) -> Tensor
  dispatch:
    CUDA: wipe_cuda

- func: product(Tensor self) -> Tensor
  dispatch:
    CUDA: product_cuda

- func: absent(Tensor self) -> Tensor
  dispatch:
    CUDA: absent_cuda

- func: shift.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  ufunc_inner_loop:
    Generic: shift (All)
""",
    "ATen/native/Blend.h": """\
namespace at { namespace native {
DECLARE_DISPATCH(blend_fn, blend_stub);
DECLARE_DISPATCH(blend_fn, idle_stub);
template <class Stub> void run_stub(Stub& stub) { stub(1); }
}}
""",
    "ATen/native/Blend.cpp": """\
#include "Blend.h"
namespace at { namespace meta {
TORCH_META_FUNC(blend)(const Tensor& self, const Tensor& end) { at::wipe(end); }
}}
namespace at { namespace native {
TORCH_IMPL_FUNC(blend_out)(const Tensor& self, const Tensor& end) { run_stub(blend_stub); }
Tensor smooth(const Tensor& self) { return at::ripple(self); }
Tensor ripple_cpu(const Tensor& self) { return at::product(self); }
void idle() { idle_stub(1); }
DEFINE_DISPATCH(blend_stub);
}}
""",
    "ATen/native/cpu/Blend.cpp": """\
namespace at { namespace native {
static void blend_impl() { at::product(1); }
REGISTER_DISPATCH(blend_stub, &blend_impl);
}}
""",
    "ATen/native/cuda/Loops.cuh": """\
namespace at { namespace native {
template <class F> __global__ void each_kernel(F f) {}
template <class F> void gpu_kernel(F f) { each_kernel<<<1, 32>>>(f); }
}}
""",
    "ATen/native/cuda/Ops.cu": """\
#include "Loops.cuh"
namespace at { namespace native {
__global__ void ripple_kernel() {}
__global__ void tidy_kernel() {}
__global__ void wipe_kernel() {}
__global__ void scattered_kernel() {}
static void blend_impl() { gpu_kernel([] __device__ (float a) { return a; }); }
REGISTER_DISPATCH(blend_stub, &blend_impl);
Tensor blend_sparse(const Tensor& self) { scattered_kernel<<<1, 1>>>(); return self; }
Tensor ripple_cuda(const Tensor& self) {
  auto input = self.tidy();
  ripple_kernel<<<1, 32>>>();
  ripple_kernel<<<2, 32>>>();
  return input;
}
Tensor tidy_cuda(const Tensor& self) { at::wipe_out(self); tidy_kernel<<<1, 1>>>(); return self; }
Tensor wipe_cuda(const Tensor& self) { wipe_kernel<<<1, 1>>>(); return self; }
Tensor product_cuda(const Tensor& self) { cublasSetStream(0); cublasSgemm(0); return self; }
}}
""",
    "torch/__init__.py": "from . import nn\n",
    "torch/onnx/export.py": "def blend(graph, start, end):\n    pass\n",
    "torch/nn/__init__.py": "from .layers import Ripple\n",
    "torch/nn/functional.py": """\
import torch

def ripple(x):
    return torch._C._nn.ripple(x)

smooth = documented(torch.smooth, "Smooths.")
""",
    "torch/nn/layers.py": """\
from . import functional as F

class Module:
    pass

class Ripple(Module):
    def forward(self, x):
        return F.ripple(x)

class Net(Module):
    def __init__(self):
        self.first = Ripple()

    def forward(self, x):
        return self.first(x)
""",
    "ext/ops.cu": """\
__global__ void scale_kernel() {}
__global__ void blur_kernel() {}
__global__ void area_kernel() {}
__global__ void slice_kernel() {}
__global__ void other_kernel() {}
void scale_cuda() { scale_kernel<<<1, 32>>>(); }
void scale_host() { other_kernel<<<1, 32>>>(); }
void blur_impl() { blur_kernel<<<1, 32>>>(); }
struct Img { int area() { area_kernel<<<1, 1>>>(); return 1; } int w; };
extern "C" void ModelSlice() { slice_kernel<<<1, 1>>>(); }
TORCH_LIBRARY(fast, m) { m.def("scale(Tensor p) -> ()"); m.impl("twice", torch::kCUDA, &scale_cuda); }
TORCH_LIBRARY_IMPL(fast, CUDA, m) { m.impl("scale", &scale_cuda); }
TORCH_LIBRARY_IMPL(fast, CPU, m) { m.impl("scale", &scale_host); }
TORCH_LIBRARY_IMPL(slow, CUDA, m) { m.impl("scale", &scale_host); }
NB_MODULE(pixels, m) {
  m.def("blur", [](int radius) { blur_impl(); });
  m.def("unrelated", &scale_host);
  nb::class_<Img>(m, "Image").def_prop_ro("area", &Img::area).def_rw("width", &Img::w);
}
""",
    "ext/tiles.py": """\
import triton
from numba import cuda as gpu

@triton.jit
def halve(x):
    return x / 2

@triton.autotune(configs=[])
@triton.jit
def halve_kernel(p, BLOCK):
    halve(p)

@gpu.jit(device=True)
def touch(p):
    p[0] = 1

@gpu.jit
def touch_kernel(p):
    touch(p)
""",
    "ext/use.py": """\
import ctypes
import torch
import pixels
from tiles import halve_kernel, touch_kernel

_LIB = ctypes.CDLL("libmodel.so")
handlers = {}

class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, p):
        return torch.ops.fast.scale.default(p)

class Plain:
    def forward(self):
        pass

def scaled(p):
    Plain.apply(p)
    return Scale.apply(p)

def blur(p):
    return pixels.blur(p)

def measure():
    return pixels.Image().area

def cut():
    _LIB.ModelSlice()

@torch.library.custom_op("fast::tile", mutates_args=())
def tile(p):
    halve_kernel[(8,)](p, BLOCK=64)
    touch_kernel[4, 32](p)
    handlers["done"](p)

def missing(p):
    return torch.ops.fast.nowhere(p)
""",
    "lib/run.h": "template <class T> void run_(int n);\n",
    "lib/special.cu": """\
#include "run.h"
template <class T> __global__ void attend() {}
template <> void run_<float>(int n) { auto kernel = &attend<float>; kernel<<<1, 32>>>(); }
""",
    "lib/api.cpp": """\
#include "run.h"
void specialised() { run_<float>(1); }
struct Plan { void* kernels[2]; };
void launch_plan(Plan* plan) { cudaLaunchKernel(plan->kernels[0], 1, 32, 0, 0, 0); }
void step5(Plan* plan) { launch_plan(plan); }
void step4(Plan* plan) { step5(plan); }
void step3(Plan* plan) { step4(plan); step3(plan); }
void step2(Plan* plan) { step3(plan); }
void all_reduce(Plan* plan) { step2(plan); }
void from_registry(int key) { auto launcher = find(key); launcher(key); }
void calm() { auto twice = [](int a) { return a; }; twice(1); }
""",
    "lib/ways.cu": """\
__global__ void passed_kernel() {}
__global__ void add_kernel() {}
__global__ void listed_kernel() {}
__global__ void functor_kernel() {}
__global__ void virtual_kernel() {}
__global__ void stored_kernel() {}
template <class K> void start(K kernel) { kernel<<<1, 1>>>(); }
void passed() { start(passed_kernel); }
#define RUN(op) op##_kernel<<<1, 1>>>()
void pasted() { RUN(add); }
void* table[] = {(void*)listed_kernel};
void listed(int i) { void* chosen = table[i]; cudaLaunchKernel(chosen, 1, 1, 0, 0, 0); }
struct Functor { void operator()() { functor_kernel<<<1, 1>>>(); } };
template <class F> void apply() { F()(); }
void templated() { apply<Functor>(); }
struct Base { virtual void go() = 0; };
struct Fast : Base { void go() override { virtual_kernel<<<1, 1>>>(); } };
void overridden(Base& base) { base.go(); }
struct Ops { void (*run)(); void (*unset)(); };
void run_stored() { stored_kernel<<<1, 1>>>(); }
Ops ops = {.run = run_stored};
void through_field(Ops* given) { given->run(); given->unset(); }
void half_known(bool first, void (*other)()) {
  void (*kernel)() = passed_kernel;
  if (!first) kernel = other;
  kernel<<<1, 1>>>();
}
""",
}
