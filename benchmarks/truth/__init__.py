"""Truth sets for benchmarks/accuracy.py and deep.py, and the tools that make them with clang."""
