// Kernels put together from traits, and the functor that launches one.
#pragma once
#include "tile/mma.h"

TILE_OPEN(epilogue)

struct Scale {
  struct Params {
    half alpha;
    Params() : alpha(1) {}
    Params(float factor) : alpha{factor} {}
  };
  Params params;
  explicit Scale(const Params& given) : params(given) {}
  template <int Lane, class Fragment>
  half apply(const Fragment& sum) const { return params.alpha * sum[Lane]; }
};

struct Clamp {
  struct Params { half alpha; };
  explicit Clamp(const Params&) {}
  template <int Lane, class Fragment>
  half apply(const Fragment& sum) const { return abs(sum[Lane]); }
};

TILE_CLOSE

TILE_BEGIN

template <class T, class = void>
struct Workspace {
  static int bytes() { return 0; }
};

template <class T>
struct Workspace<T, std::void_t<typename T::Storage>> {
  static int bytes() { return sizeof(typename T::Storage); }
};

template <class... Stages>
struct Chain {
  static int depth() { return 0; }
};

template <class First, class... Rest>
struct Chain<First, Rest...> {
  using Head = First;
  static int depth() { return First::depth() + Chain<Rest...>::depth(); }
};

template <class Element_, class Layout_, int Stages = 3>
struct GemmTraits {
  using Element = Element_;
  using Source = View<Element, Layout_>;
  using Default = block::DefaultMma<Element, arch::TensorOp, arch::Gen2, Stages>;
  using Mainloop = typename Default::Mainloop;
  using Epilogue = std::conditional_t<(Stages > 2), epilogue::Scale, epilogue::Clamp>;
};

namespace kernel {

template <class Traits_>
struct Gemm {
  using Traits = Traits_;
  using Mainloop = typename Traits::Mainloop;
  using Epilogue = typename Traits::Epilogue;
  struct Params {
    typename Traits::Source source;
    typename Epilogue::Params output;
    Coord extent;
  };
  half operator()(const Params& params) const {
    TileIterator<typename Traits::Source> from(params.source);
    auto sum = Mainloop().run(from, params.source.size(params.extent));
    Epilogue finish(params.output);
    return finish.template apply<0>(sum) + params.output.alpha;
  }
};

}  // namespace kernel

namespace device {

template <class Kernel>
class Gemm {
 public:
  TILE_TRAITS_OF(Kernel);
  using Params = typename Kernel::Params;
  static int bytes() { return Workspace<typename Traits::Mainloop>::bytes(); }
  half run(const Params& params) const;
  half operator()(const Params& params) const { return run(params); }
};

template <class Kernel>
half Gemm<Kernel>::run(const Params& params) const {
  if (params.extent.size() < Kernel::Mainloop::depth()) return half();
  return Kernel{}(params);
}

}  // namespace device

TILE_END
