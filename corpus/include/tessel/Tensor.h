#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <tessel/Allocator.h>
#include <tessel/Macros.h>

namespace tessel {

using Shape = std::vector<int64_t>;

enum class DType { Float, Double, Half };

enum class Layout { Contiguous, ChannelsLast };

/// A block of memory that several tensors may view.
struct TESSEL_API Storage {
  Storage(std::size_t bytes, Device device);
  ~Storage();

  void* data;
  Device device;
};

/// A strided view of a Storage.
class TESSEL_API Tensor {
 public:
  Tensor(Shape sizes, DType dtype, Device device);

  int64_t dim() const { return static_cast<int64_t>(sizes_.size()); }
  int64_t size(int64_t axis) const { return sizes_[axis]; }
  int64_t stride(int64_t axis) const { return strides_[axis]; }
  const Shape& sizes() const { return sizes_; }
  int64_t numel() const;
  DType dtype() const { return dtype_; }
  Device device() const { return storage_->device; }

  template <typename T>
  T* data() const {
    return static_cast<T*>(storage_->data);
  }

  bool is_contiguous() const { return contiguous_; }

  /// This tensor if it is already contiguous, or else a packed copy.
  Tensor contiguous() const;
  /// The same, for a chosen order of the axes in memory.
  Tensor contiguous(Layout layout) const;

  /// Swaps two axes without moving any element.
  Tensor transpose(int64_t first, int64_t second) const;

  Tensor& operator+=(const Tensor& other);

 private:
  void refresh_contiguous();

  std::shared_ptr<Storage> storage_;
  Shape sizes_;
  Shape strides_;
  DType dtype_;
  bool contiguous_ = true;
};

TESSEL_API Tensor empty_like(const Tensor& other);

}  // namespace tessel
