"""Measurements on real trees. Run each as `python -m benchmarks.NAME --help`; see docs/performance.md."""
