#include <cuda_runtime.h>

#include <tessel/Ops.h>

namespace tessel {

#ifdef USE_ROCM
template <typename T>
TESSEL_DEVICE T shuffle_down(T value, int lanes) {
  return __shfl_down(value, lanes);
}
#else
template <typename T>
TESSEL_DEVICE T shuffle_down(T value, int lanes) {
  return __shfl_down_sync(0xffffffff, value, lanes);
}
#endif

/// Adds up a contiguous array, one warp to a block.
template <typename T>
__global__ void sum_kernel(const T* input, int64_t count, T* total) {
  const int64_t i = blockIdx.x * kWarpSize + threadIdx.x;
  T partial = i < count ? input[i] : T(0);
  for (int lanes = kWarpSize / 2; lanes > 0; lanes /= 2) {
#if !defined(USE_ROCM) && __CUDA_ARCH__ >= 700
    __syncwarp();
    partial += shuffle_down(partial, lanes);
#else
    partial += shuffle_down(partial, lanes);
#endif
  }
  if (threadIdx.x == 0) {
    atomicAdd(total, partial);
  }
}

Tensor sum_cuda(const Tensor& self) {
  const Tensor input = self.contiguous();
  Tensor total({1}, DType::Float, Device::CUDA);
  cudaStream_t stream = cudaStreamPerThread;
  cudaMemsetAsync(total.data<float>(), 0, sizeof(float), stream);
  const auto blocks = ceil_div<int64_t>(input.numel(), kWarpSize);
  sum_kernel<float><<<blocks, kWarpSize, 0, stream>>>(
      input.data<float>(), input.numel(), total.data<float>());
#if defined(TESSEL_DEBUG) || defined(USE_ROCM)
  cudaStreamSynchronize(stream);
#endif
  return total;
}

}  // namespace tessel
