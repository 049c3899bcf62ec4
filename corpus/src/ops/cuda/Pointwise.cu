#include <tessel/Ops.h>

#include "CUDALoops.cuh"

namespace tessel {

template <typename T>
__global__ void fill_constant(T* out, int64_t count, T value) {
  TESSEL_KERNEL_LOOP(i, count) {
    out[i] = value;
  }
}

__global__ void gather_rows(float* out, const float* source, int64_t columns, int64_t row_stride,
                            int64_t column_stride) {
  TESSEL_KERNEL_LOOP(i, columns) {
    out[blockIdx.y * columns + i] = source[blockIdx.y * row_stride + i * column_stride];
  }
}

#define LAUNCH_FILL(T) \
  fill_constant<T><<<blocks, cuda::kThreads>>>(self.data<T>(), self.numel(), static_cast<T>(value))

static void blend_kernel(Tensor& out, const Tensor& start, const Tensor& end, double weight) {
  TESSEL_DISPATCH_FLOATS(out.dtype(), [&] {
    const scalar_t* from = start.data<scalar_t>();
    const scalar_t* to = end.data<scalar_t>();
    cuda::gpu_kernel<scalar_t>(out, [=] TESSEL_LAMBDA (int64_t i) {
      return mix<scalar_t>(from[i], to[i], weight);
    });
  });
}

static void fill_kernel(Tensor& self, double value) {
  const auto blocks = ceil_div<int64_t>(self.numel(), cuda::kThreads);
  TESSEL_DISPATCH_FLOATS(self.dtype(), [&] { LAUNCH_FILL(scalar_t); });
}

static void copy_kernel(Tensor& out, const Tensor& source) {
  TESSEL_CHECK(source.dim() == 2, "only a matrix can be made contiguous on the device");
  float* to = out.data<float>();
  const float* from = source.data<float>();
  int64_t columns = source.size(1), row_stride = source.stride(0), column_stride = source.stride(1);
  void* arguments[] = {&to, &from, &columns, &row_stride, &column_stride};
  const dim3 grid(1, source.size(0));
  cudaLaunchKernel((const void*)gather_rows, grid, cuda::kThreads, arguments, 0, cudaStreamPerThread);
}

REGISTER_DISPATCH(blend_stub, &blend_kernel);
REGISTER_DISPATCH(fill_stub, &fill_kernel);
REGISTER_DISPATCH(copy_stub, &copy_kernel);

}  // namespace tessel
