"""Truth sets for benchmarks/accuracy.py, and the two steps that make one for any tree that clang compiles."""
