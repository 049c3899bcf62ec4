// Macros that open namespaces, paste names and hide types.
#pragma once

#if defined(__CUDACC__)
#define TILE_HOST_DEVICE __host__ __device__ inline
#else
#define TILE_HOST_DEVICE inline
#endif

#define TILE_CAT_(a, b) a##b
#define TILE_CAT(a, b) TILE_CAT_(a, b)
#define TILE_ABI 2

#define TILE_BEGIN namespace tile { inline namespace TILE_CAT(v, TILE_ABI) {
#define TILE_END } }
#define TILE_OPEN(name) TILE_BEGIN namespace name {
#define TILE_CLOSE } TILE_END

#define TILE_API(type) [[nodiscard]] type
#define TILE_REQUIRES(...) typename std::enable_if<(__VA_ARGS__), int>::type = 0
#define TILE_PARAM(name, fallback) inline int TILE_CAT(param, name)() { return fallback; }
#define TILE_PROPERTY(type, name) \
  type name##_;                   \
  const type& get_##name() const { return name##_; }
#define TILE_TRAITS_OF(Kernel) using Traits = typename Kernel::Traits
#define TILE_UNROLL _Pragma("unroll")
