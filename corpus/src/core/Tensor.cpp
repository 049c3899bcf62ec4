#include <tessel/Tensor.h>

#include <stdexcept>
#include <string>

#include <tessel/Ops.h>

namespace tessel {

TESSEL_DEFINE_FLAG(bool, check_bounds, false);

namespace {

/// The strides of a contiguous tensor of this shape.
Shape packed_strides(const Shape& sizes) {
  Shape strides(sizes.size());
  int64_t step = 1;
  for (auto axis = sizes.size(); axis-- > 0;) {
    strides[axis] = step;
    step *= sizes[axis];
  }
  return strides;
}

std::size_t width_of(DType dtype) {
  return dtype == DType::Double ? 8 : dtype == DType::Float ? 4 : 2;
}

}  // namespace

void fail(const char* file, int line, const char* message) {
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + message);
}

Storage::Storage(std::size_t bytes, Device device)
    : data(allocator_for(device).allocate(bytes)), device(device) {}

Storage::~Storage() {
  allocator_for(device).release(data);
}

Tensor::Tensor(Shape sizes, DType dtype, Device device)
    : sizes_(std::move(sizes)), strides_(packed_strides(sizes_)), dtype_(dtype) {
  storage_ = std::make_shared<Storage>(numel() * width_of(dtype), device);
}

int64_t Tensor::numel() const {
  int64_t count = 1;
  for (int64_t size : sizes_) {
    count *= size;
  }
  return count;
}

Tensor Tensor::contiguous() const {
  return contiguous(Layout::Contiguous);
}

Tensor Tensor::contiguous(Layout layout) const {
  if (layout == Layout::ChannelsLast) {
    return transpose(1, dim() - 1).contiguous().transpose(1, dim() - 1);
  }
  if (is_contiguous()) {
    return *this;
  }
  Tensor packed = empty_like(*this);
  copy_stub(device(), packed, *this);
  return packed;
}

Tensor Tensor::transpose(int64_t first, int64_t second) const {
  if (flag_check_bounds) {
    TESSEL_CHECK(first < dim() && second < dim(), "transpose: no such axis");
  }
  Tensor view = *this;
  std::swap(view.sizes_[first], view.sizes_[second]);
  std::swap(view.strides_[first], view.strides_[second]);
  view.refresh_contiguous();
  return view;
}

Tensor& Tensor::operator+=(const Tensor& other) {
  TESSEL_CHECK(device() == other.device(),
               "expected both tensors on the same device, but "
               "found two different ones");
  Tensor zero = empty_like(other);
  fill(zero, 0.0);
  *this = blend(zero, blend(*this, other), /*weight=*/2.0);
  return *this;
}

void Tensor::refresh_contiguous() {
  const bool contiguous = strides_ == packed_strides(sizes_);
  contiguous_ = contiguous || numel() == 0;
}

Tensor empty_like(const Tensor& other) {
  return Tensor(other.sizes(), other.dtype(), other.device());
}

}  // namespace tessel
