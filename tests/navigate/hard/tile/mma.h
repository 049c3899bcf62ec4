// A multiply-accumulate, chosen by tags and values through layers of defaults.
#pragma once
#include "tile/layout.h"

TILE_OPEN(arch)

struct Simt {};
struct TensorOp {};
struct Gen1 { static constexpr int kLanes = 16; };
struct Gen2 { static constexpr int kLanes = 32; };
enum class Rounding { kNearest, kZero };

template <int M, int N, int K = 1>
struct Shape {
  static constexpr int kM = M;
  static constexpr int kN = N;
  static constexpr int kK = K;
  static Coord extent() { return Coord(kM, kN); }
};

template <class Shape_, class Element, Rounding Mode = Rounding::kNearest>
struct Mma {
  using Fragment = Array<Element, 1>;
  static constexpr int kCycles = 1;
  void operator()(Fragment& sum, const Fragment& a) const { sum[0] = sum[0] + a[0]; }
};

template <int K>
struct Mma<Shape<16, 8, K>, half, Rounding::kNearest> {
  using Fragment = Array<half, 4>;
  static constexpr int kCycles = K / 4;
  void operator()(Fragment& sum, const Fragment& a) const { sum = sum + a; }
};

template <>
struct Mma<Shape<16, 8, 16>, half, Rounding::kZero> {
  using Fragment = Array<half, 8>;
  static constexpr int kCycles = 2;
  void operator()(Fragment& sum, const Fragment& a) const { sum[0] += a[0] * a[1]; }
};

TILE_CLOSE

TILE_OPEN(block)

template <class Core>
struct Pipelined {
  using Operator = typename Core::Operator;
  using Fragment = typename Operator::Fragment;
  struct Storage { int buffers[2]; };
  template <class Iterator>
  Fragment run(Iterator&, int) { return Fragment(); }
  static int depth() { return 2; }
};

template <class Core, int Stages>
struct Multistage {
  using Operator = typename Core::Operator;
  using Fragment = typename Operator::Fragment;
  struct Storage { int buffers[Stages]; };
  template <class Iterator>
  Fragment run(Iterator& from, int count) {
    Operator multiply;
    Fragment sum;
    sum.clear();
    for (; count > 0; count -= Operator::kCycles, ++from) multiply(sum, *from);
    return sum;
  }
  static int depth() { return Stages; }
};

template <class Element, class OpClass, class Arch>
struct DefaultCore;

template <class Element, class Arch>
struct DefaultCore<Element, arch::Simt, Arch> {
  using Shape = arch::Shape<1, 1>;
  using Operator = arch::Mma<Shape, Element>;
  static constexpr int kThreads = Arch::kLanes;
};

template <class Element>
struct DefaultCore<Element, arch::TensorOp, arch::Gen2> {
  using Shape = arch::Shape<16, 8, 16>;
  using Operator = arch::Mma<Shape, Element>;
  static constexpr int kThreads = arch::Gen2::kLanes * Shape::kN;
};

template <class Element, class OpClass, class Arch, int Stages = 2, class Enable = void>
struct DefaultMma;

template <class Element, class Arch>
struct DefaultMma<Element, arch::Simt, Arch, 2> {
  using Core = DefaultCore<Element, arch::Simt, Arch>;
  using Mainloop = Pipelined<Core>;
  static constexpr int kThreads = Core::kThreads;
};

template <class Element, class Arch>
struct DefaultMma<Element, arch::TensorOp, Arch, 2> {
  using Core = DefaultCore<Element, arch::TensorOp, Arch>;
  using Mainloop = Pipelined<Core>;
  static constexpr int kThreads = Core::kThreads;
};

template <class Element, int Stages>
struct DefaultMma<Element, arch::TensorOp, arch::Gen2, Stages, std::enable_if_t<(Stages > 2)>> {
  using Core = DefaultCore<Element, arch::TensorOp, arch::Gen2>;
  using Mainloop = Multistage<Core, Stages>;
  static constexpr int kThreads = Core::kThreads;
};

TILE_CLOSE
