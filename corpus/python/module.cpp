#include <pybind11/pybind11.h>

#include <tessel/Ops.h>

namespace py = pybind11;
using tessel::Tensor;

static Tensor make_contiguous(const Tensor& tensor) {
  return tensor.contiguous();
}

PYBIND11_MODULE(_native, module) {
  py::class_<Tensor>(module, "Handle")
      .def("numel", &Tensor::numel)
      .def("is_contiguous", &Tensor::is_contiguous)
      .def("transpose", &Tensor::transpose)
      .def("contiguous", &make_contiguous);
  module.def("fill", &tessel::fill);
}
