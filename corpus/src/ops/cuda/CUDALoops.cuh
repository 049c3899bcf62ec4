#pragma once

#include <cuda_runtime.h>

#include <tessel/Tensor.h>

#define TESSEL_KERNEL_LOOP(i, count) \
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += blockDim.x * gridDim.x)

#define TESSEL_LAUNCH_BOUNDS(threads) __launch_bounds__(threads)

namespace tessel::cuda {

constexpr int kThreads = 4 * kWarpSize;

template <typename T, typename Op>
TESSEL_LAUNCH_BOUNDS(kThreads)
__global__ void elementwise_kernel(T* out, int64_t count, Op op) {
  TESSEL_KERNEL_LOOP(i, count) {
    out[i] = op(i);
  }
}

template <typename T, typename Op>
void launch_elementwise(T* out, int64_t count, const Op& op) {
  const auto blocks = ceil_div<int64_t>(count, kThreads);
  elementwise_kernel<T, Op>
      <<<blocks, kThreads, 0, cudaStreamPerThread>>>(out, count, op);
}

/// Sets each element of a contiguous tensor to `op(index)`.
template <typename T, typename Op>
void gpu_kernel(Tensor& out, const Op& op) {
  if (out.numel() > 0) {
    launch_elementwise(out.data<T>(), out.numel(), op);
  }
}

}  // namespace tessel::cuda
