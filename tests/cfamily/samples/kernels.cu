// A sample for the extractor's snapshot: it is not meant to compile.
#pragma once
#include <cuda_runtime.h>
#include "grid/macros.h"

#define GRID_INLINE __host__ __device__ inline
#define GRID_FOR_EACH_MODE(_) \
  _(Clamp)                    \
  _(Wrap)
#define GRID_MODE(name) k##name,
#define GRID_PROPERTY(type, name)          \
  type name() const { return name##_; }    \
  type name##_;

GRID_BEGIN

namespace grid {
inline namespace v2 {

using Index = long;
namespace rt = ::cuda::runtime;

enum class Mode : unsigned char { GRID_FOR_EACH_MODE(GRID_MODE) kCount };

typedef struct {
  int x, y : 4;
  union {
    float weight;
    int bits;
  };
} Cell, *CellPointer;

struct device_ops {
  int (*open)(struct device *dev, int flags);
  void (*close)(struct device *dev);
};

template <typename T, int Rank = 2>
class GRID_API View final : public detail::Base<T>, private Counted {
  GRID_NO_COPY(View)
 public:
  using Base::size;
  explicit View(T* data, Index n = 0) : data_{data}, n_(n) {}
  ~View() override;
  GRID_INLINE T& operator[](Index i) const { return data_[i]; }
  operator bool() const { return n_ > 0; }
  friend bool operator==(const View& a, const View& b);
  GRID_PROPERTY(Mode, mode)

 private:
  static constexpr int kRank = Rank;
  T* __restrict__ data_;
  Index n_ GUARDED_BY(lock);
};

template <typename T, int Rank>
View<T, Rank>::~View() = default;

namespace {

template <typename T>
GRID_BOUNDS(256)
__global__ void blur(View<T> out, const T* __restrict__ in, Index n) {
  extern __shared__ __align__(8) char scratch[];
  GRID_LOOP(i, n) {
    T sum = 0, *next = nullptr;
    for (int k = -1; k <= 1; ++k) sum += in[i + k];
    out[i] = sum;
  }
}

}  // namespace

#ifdef USE_HIP
void launch(hipStream_t stream, Tensor& t) {
#else
void launch(cudaStream_t stream, Tensor& t) {
#endif
  auto [rows, columns] = t.shape();
  GRID_DISPATCH(t.type(), "blur", [&] {
    using Wide = widen_t<scalar_t>;
    blur<Wide><<<rows, 256, 0, stream>>>(t.view<Wide>(), t.data<Wide>(), columns);
    each(t, [scale = 2] __device__(Wide value) { return value * scale; });
  });
}

static const struct device_ops null_ops __read_mostly = {.open = null_open, .close = &null_close};

}  // namespace v2
}  // namespace grid

TEST(Blur, KeepsShape) {
  grid::View<float> view(nullptr);
}
