#include <algorithm>
#include <numeric>

#include <tessel/Ops.h>

namespace tessel {

/// Where the element with this row-major index lies in the storage.
static int64_t offset_of(const Tensor& tensor, int64_t index, bool contiguous) {
  if (contiguous) {
    return index;
  }
  int64_t offset = 0;
  for (int64_t axis = tensor.dim() - 1; axis >= 0; --axis) {
    offset += index % tensor.size(axis) * tensor.stride(axis);
    index /= tensor.size(axis);
  }
  return offset;
}

static void blend_kernel(Tensor& out, const Tensor& start, const Tensor& end, double weight) {
  TESSEL_DISPATCH_FLOATS(out.dtype(), [&] {
    for (int64_t i = 0; i < out.numel(); ++i) {
      out.data<scalar_t>()[i] = mix<scalar_t>(start.data<scalar_t>()[i], end.data<scalar_t>()[i], weight);
    }
  });
}

static void fill_kernel(Tensor& self, double value) {
  TESSEL_DISPATCH_FLOATS(self.dtype(), [&] { std::fill_n(self.data<scalar_t>(), self.numel(), value); });
}

static void copy_kernel(Tensor& out, const Tensor& source) {
  TESSEL_DISPATCH_FLOATS(out.dtype(), [&] {
    for (int64_t i = 0; i < out.numel(); ++i) {
      out.data<scalar_t>()[i] = source.data<scalar_t>()[offset_of(source, i, source.is_contiguous())];
    }
  });
}

Tensor sum_cpu(const Tensor& self) {
  const Tensor input = self.contiguous();
  Tensor total({1}, DType::Float, Device::CPU);
  *total.data<float>() = std::accumulate(input.data<float>(), input.data<float>() + input.numel(), 0.0f);
  return total;
}

REGISTER_DISPATCH(blend_stub, &blend_kernel);
REGISTER_DISPATCH(fill_stub, &fill_kernel);
REGISTER_DISPATCH(copy_stub, &copy_kernel);

}  // namespace tessel
