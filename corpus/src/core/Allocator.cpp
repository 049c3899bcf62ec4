#include <tessel/Allocator.h>

#include <cstdlib>

#if defined(USE_ROCM)
#include <hip/hip_runtime.h>
#elif defined(USE_CUDA)
#include <cuda_runtime.h>
#endif

namespace tessel {

void* HostAllocator::allocate(std::size_t bytes) {
  return std::malloc(bytes);
}

void HostAllocator::release(void* block) {
  std::free(block);
}

void* DeviceAllocator::allocate(std::size_t bytes) {
  void* block = nullptr;
#if defined(USE_ROCM)
  hipMalloc(&block, bytes);
#elif defined(USE_CUDA) && CUDA_VERSION >= 11020
  cudaMallocAsync(&block, bytes, cudaStreamPerThread);
#elif defined(USE_CUDA)
  cudaMalloc(&block, bytes);
#endif
  TESSEL_CHECK(block != nullptr, "out of device memory");
  return block;
}

void DeviceAllocator::release(void* block) {
#ifdef USE_ROCM
  hipFree(block);
#else
  cudaFree(block);
#endif
}

void* CachingAllocator::allocate(std::size_t bytes) {
  auto fitting = idle_.lower_bound(bytes);
  if (fitting == idle_.end()) {
    void* block = DeviceAllocator::allocate(bytes);
    sizes_[block] = bytes;
    return block;
  }
  void* block = fitting->second;
  idle_.erase(fitting);
  ++hits_;
  return block;
}

void CachingAllocator::release(void* block) {
  idle_.emplace(sizes_[block], block);
}

Allocator& allocator_for(Device device) {
  static HostAllocator host;
  static CachingAllocator cached;
  if (device == Device::CPU) {
    return host;
  }
  return cached;
}

}  // namespace tessel
