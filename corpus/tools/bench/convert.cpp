// Times conversion to half precision. It builds without the library, from its own copy of half.h.
#include <chrono>
#include <cstdio>

#include "half/half.h"

int main() {
  const auto began = std::chrono::steady_clock::now();
  unsigned checksum = 0;
  for (int i = 0; i < 1'000'000; ++i) {
    checksum += half::truncate_to_half(i * 0.25f);
  }
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  std::printf("checksum %u after %.3f s\n", checksum, spent.count());
}
