#include <tessel/Tensor.h>
#include <tessel/capi.h>

struct tessel_tensor {
  tessel::Tensor value;
};

tessel_tensor* tessel_contiguous(const tessel_tensor* tensor) {
  return new tessel_tensor{tensor->value.contiguous()};
}

int64_t tessel_numel(const tessel_tensor* tensor) {
  return tensor->value.numel();
}

void tessel_free(tessel_tensor* tensor) {
  delete tensor;
}
