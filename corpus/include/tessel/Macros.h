#ifndef TESSEL_MACROS_H
#define TESSEL_MACROS_H

#if defined(_WIN32)
#define TESSEL_API __declspec(dllexport)
#else
#define TESSEL_API __attribute__((visibility("default")))
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define TESSEL_HOST_DEVICE __host__ __device__
#define TESSEL_DEVICE __device__
#else
#define TESSEL_HOST_DEVICE
#define TESSEL_DEVICE
#endif

#define TESSEL_LAMBDA TESSEL_HOST_DEVICE

/// Throws std::runtime_error unless the condition holds.
#define TESSEL_CHECK(condition, message)           \
  do {                                             \
    if (!(condition)) {                            \
      ::tessel::fail(__FILE__, __LINE__, message); \
    }                                              \
  } while (0)

#define TESSEL_NO_COPY(Type)  \
  Type(const Type&) = delete; \
  Type& operator=(const Type&) = delete;

#define TESSEL_DEFINE_FLAG(type, name, value) type flag_##name = value

namespace tessel {

[[noreturn]] TESSEL_API void fail(const char* file, int line, const char* message);

/// How many threads run in lockstep.
#if defined(USE_ROCM)
constexpr int kWarpSize = 64;
#elif defined(USE_CUDA)
constexpr int kWarpSize = 32;
#else
constexpr int kWarpSize = 1;
#endif

/// Divides and rounds up.
template <typename T>
TESSEL_HOST_DEVICE constexpr T ceil_div(T count, T step) {
  return (count + step - 1) / step;
}

}  // namespace tessel

#endif  // TESSEL_MACROS_H
