# The operators that the bindings expose, and the function behind each on every back end.

- op: blend(Tensor start, Tensor end, float weight) -> Tensor
  backends:
    any: blend

- op: fill(Tensor self, float value) -> None
  backends:
    any: fill

# The input is made contiguous first.
- op: sum(Tensor self) -> Tensor
  backends:
    cpu: sum_cpu
    cuda: sum_cuda
