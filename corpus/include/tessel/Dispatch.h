#pragma once

#include <utility>

#include <half/half.h>
#include <tessel/Tensor.h>

namespace tessel {

/// One operator's kernels, by device. Each back end fills in its own slot.
template <typename Fn>
struct DispatchStub {
  template <typename... Args>
  void operator()(Device device, Args&&... args) const {
    Fn kernel = device == Device::CPU ? cpu : gpu;
    TESSEL_CHECK(kernel != nullptr, "no kernel is registered for this device");
    kernel(std::forward<Args>(args)...);
  }

  Fn cpu = nullptr;
  Fn gpu = nullptr;
};

#define DECLARE_DISPATCH(type, name) extern struct name : DispatchStub<type> {} name
#define DEFINE_DISPATCH(name) struct name name

#if defined(__CUDACC__) || defined(__HIPCC__)
#define REGISTER_DISPATCH(name, kernel) static const auto name##_slot = (name.gpu = kernel)
#else
#define REGISTER_DISPATCH(name, kernel) static const auto name##_slot = (name.cpu = kernel)
#endif

/// Runs a lambda with `scalar_t` set to the C++ type of a DType.
#define TESSEL_DISPATCH_FLOATS(dtype, ...)                                    \
  switch (dtype) {                                                            \
    case DType::Float: { using scalar_t = float; __VA_ARGS__(); break; }      \
    case DType::Double: { using scalar_t = double; __VA_ARGS__(); break; }    \
    case DType::Half: { using scalar_t = half::Half; __VA_ARGS__(); break; }  \
  }

}  // namespace tessel
