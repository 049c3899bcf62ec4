"""Tessel's Python interface."""

from .tensor import Parameter, Tensor, pack_all

__all__ = ["Parameter", "Tensor", "pack_all"]
