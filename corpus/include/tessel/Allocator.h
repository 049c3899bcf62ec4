#pragma once

#include <cstddef>
#include <map>

#include <tessel/Macros.h>

namespace tessel {

enum class Device { CPU, CUDA };

/// Hands out the memory behind tensors.
class TESSEL_API Allocator {
 public:
  virtual ~Allocator() = default;
  /// One contiguous block of at least `bytes` bytes.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* block) = 0;
};

class TESSEL_API HostAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes) override;
  void release(void* block) override;
};

class TESSEL_API DeviceAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes) override;
  void release(void* block) override;
};

/// Keeps released blocks for reuse, since allocating on a device waits for all its streams.
class TESSEL_API CachingAllocator final : public DeviceAllocator {
 public:
  CachingAllocator() = default;
  TESSEL_NO_COPY(CachingAllocator)

  void* allocate(std::size_t bytes) override;
  void release(void* block) override;
  std::size_t hits() const { return hits_; }

 private:
  std::multimap<std::size_t, void*> idle_;
  std::map<void*, std::size_t> sizes_;
  std::size_t hits_ = 0;
};

TESSEL_API Allocator& allocator_for(Device device);

}  // namespace tessel
