/* The C interface, on which the Rust crate is built. */
#ifndef TESSEL_CAPI_H
#define TESSEL_CAPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tessel_tensor tessel_tensor;

tessel_tensor *tessel_contiguous(const tessel_tensor *tensor);
int64_t tessel_numel(const tessel_tensor *tensor);
void tessel_free(tessel_tensor *tensor);

#ifdef __cplusplus
}
#endif

#endif
