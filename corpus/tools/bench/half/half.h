// half: a 16-bit float, as the upper half of a 32-bit one.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define __half_anywhere__ __host__ __device__
#else
#define __half_anywhere__
#endif

namespace half {

union Bits {
  float value;
  uint32_t word;
};

__half_anywhere__ inline uint16_t truncate_to_half(float value) {
  Bits bits{value};
  return static_cast<uint16_t>(bits.word >> 16);
}

struct Half {
  __half_anywhere__ Half(float value) : upper(truncate_to_half(value)) {}

  __half_anywhere__ operator float() const {
    Bits bits;
    bits.word = static_cast<uint32_t>(upper) << 16;
    return bits.value;
  }

  uint16_t upper;
};

}  // namespace half
