"""C, C++, CUDA and HIP."""
