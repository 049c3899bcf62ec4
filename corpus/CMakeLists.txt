cmake_minimum_required(VERSION 3.21)
project(tessel LANGUAGES C CXX)

option(USE_CUDA "Build the CUDA kernels" ON)
option(USE_ROCM "Build the HIP kernels instead" OFF)

function(tessel_add_kernels folder suffix)
  file(GLOB kernels ${folder}/*.${suffix})
  target_sources(tessel PRIVATE ${kernels})
endfunction()

add_library(tessel
  src/capi/capi.cpp
  src/core/Allocator.cpp
  src/core/Tensor.cpp
  src/ops/Ops.cpp
  src/runtime/driver.c
  src/runtime/host_driver.c)
target_include_directories(tessel PUBLIC include PRIVATE src third_party)
tessel_add_kernels(src/ops/cpu cpp)

if(USE_ROCM)
  enable_language(HIP)
  target_compile_definitions(tessel PUBLIC USE_ROCM)
  tessel_add_kernels(src/ops/hip hip)
elseif(USE_CUDA)
  enable_language(CUDA)
  target_compile_definitions(tessel PUBLIC USE_CUDA)
  tessel_add_kernels(src/ops/cuda cu)
endif()
