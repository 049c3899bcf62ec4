#include <tessel/Ops.h>

namespace tessel {

DEFINE_DISPATCH(blend_stub);
DEFINE_DISPATCH(fill_stub);
DEFINE_DISPATCH(copy_stub);

Tensor blend(const Tensor& start, const Tensor& end, double weight) {
  TESSEL_CHECK(start.sizes() == end.sizes(), "blend: the shapes differ");
  Tensor out = empty_like(start);
  blend_stub(out.device(), out, start.contiguous(), end.contiguous(), weight);
  return out;
}

Tensor blend(const Tensor& start, const Tensor& end) {
  return blend(start, end, 0.5);
}

void fill(Tensor& self, double value) {
  TESSEL_CHECK(self.is_contiguous(), "fill: the tensor must be contiguous");
  fill_stub(self.device(), self, value);
}

}  // namespace tessel
