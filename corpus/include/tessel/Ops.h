#pragma once

#include <tessel/Dispatch.h>

namespace tessel {

/// start + weight * (end - start), element by element.
TESSEL_API Tensor blend(const Tensor& start, const Tensor& end, double weight);
/// The point halfway between two tensors.
TESSEL_API Tensor blend(const Tensor& start, const Tensor& end);
TESSEL_API void fill(Tensor& self, double value);

// The back ends of the operator `sum`: see ops.yaml.
TESSEL_API Tensor sum_cpu(const Tensor& self);
TESSEL_API Tensor sum_cuda(const Tensor& self);

using blend_fn = void (*)(Tensor& out, const Tensor& start, const Tensor& end, double weight);
using fill_fn = void (*)(Tensor& self, double value);
using copy_fn = void (*)(Tensor& out, const Tensor& source);

DECLARE_DISPATCH(blend_fn, blend_stub);
DECLARE_DISPATCH(fill_fn, fill_stub);
DECLARE_DISPATCH(copy_fn, copy_stub);

template <typename T>
TESSEL_HOST_DEVICE inline T mix(T start, T end, T weight) {
  return start + weight * (end - start);
}

}  // namespace tessel
