// Numbers, coordinates and fixed arrays, with their operators.
#pragma once
#include <type_traits>

#include "tile/macros.h"

TILE_BEGIN

struct half {
  unsigned short bits;
  half() : bits(0) {}
  explicit half(float value) : bits(static_cast<unsigned short>(value)) {}
  explicit half(int value) : half(static_cast<float>(value)) {}
  float get() const { return bits; }
  half& operator+=(half other) {
    bits += other.bits;
    return *this;
  }
};

TILE_HOST_DEVICE half operator+(half a, half b) { return half(a.get() + b.get()); }
TILE_HOST_DEVICE half operator*(half a, half b) { return half(a.get() * b.get()); }
TILE_HOST_DEVICE half operator-(half a, half b) { return half(a.get() - b.get()); }
TILE_HOST_DEVICE half operator-(half a) { return half(-a.get()); }
TILE_HOST_DEVICE half abs(half a) { return a.get() < 0 ? -a : a; }

struct Coord {
  int first, second;
  Coord() : Coord(0, 0) {}
  Coord(int row, int column) : first(row), second(column) {}
  int size() const { return first * second; }
  Coord operator+(Coord other) const { return Coord{first + other.first, second + other.second}; }
  Coord operator*(int factor) const { return Coord(first * factor, second * factor); }
  friend bool operator==(Coord a, Coord b) { return a.first == b.first && a.second == b.second; }
  friend bool operator!=(Coord a, Coord b) { return !(a == b); }
};

inline Coord operator*(int factor, Coord at) { return at * factor; }

template <class T>
struct sizeof_bits {
  static constexpr int value = sizeof(T) * 8;
};

template <>
struct sizeof_bits<bool> {
  static constexpr int value = 1;
};

template <class T, int N, bool Whole = (sizeof_bits<T>::value >= 8)>
struct Array;

template <class T, int N>
struct Array<T, N, true> {
  using value_type = T;
  static constexpr int kElements = N;
  T storage[N];
  T& operator[](int at) { return storage[at]; }
  const T& operator[](int at) const { return storage[at]; }
  T* begin() { return storage; }
  T* end() { return storage + N; }
  int size() const { return kElements; }
  void clear() {
    for (T& item : *this) item = T();
  }
};

template <class T, int N>
struct Array<T, N, false> {
  struct Bit {
    bool set;
    bool get() const { return set; }
  };
  using value_type = Bit;
  static constexpr int kElements = N;
  unsigned storage;
  Bit operator[](int at) const { return Bit{(storage >> at & 1) != 0}; }
  int size() const { return kElements; }
  void clear() { storage = 0; }
};

template <class T, int N>
Array<T, N> operator+(const Array<T, N>& a, const Array<T, N>& b) {
  Array<T, N> sum;
  TILE_UNROLL
  for (int i = 0; i < a.size(); ++i) sum[i] = a[i] + b[i];
  return sum;
}

template <class T>
struct plus {
  T operator()(const T& a, const T& b) const { return a + b; }
};

template <class T, int N>
struct plus<Array<T, N>> {
  Array<T, N> operator()(const Array<T, N>& a, const Array<T, N>& b) const { return a + b; }
  Array<T, N> operator()(const Array<T, N>& a, const T& scalar) const {
    Array<T, N> sum = a;
    sum[0] += scalar;
    return sum;
  }
};

template <class T, TILE_REQUIRES(std::is_integral<T>::value)>
T round_up(T value, T step) { return (value + step - 1) / step * step; }

template <class T, TILE_REQUIRES(std::is_floating_point<T>::value)>
T round_up(T value, T step) { return value + step; }

template <class T>
std::enable_if_t<(sizeof_bits<T>::value < 32), half> widen(T value) { return half(value); }

template <class T>
std::enable_if_t<(sizeof_bits<T>::value >= 32), Coord> widen(T value) { return Coord(value, 1); }

template <class T>
const T& max(const T& a, const T& b) { return a < b ? b : a; }

TILE_END
