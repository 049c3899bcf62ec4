"""Tensors, as thin wrappers around native handles."""

from . import _native


class Tensor:
    """A strided view of shared storage."""

    def __init__(self, handle):
        self.handle = handle

    def __len__(self):
        return self.handle.numel()

    def contiguous(self):
        """Return this tensor if it is packed, or else a packed copy."""
        if self.handle.is_contiguous():
            return self
        return Tensor(self.handle.contiguous())

    def transpose(self, first=0, second=1, contiguous=False):
        view = Tensor(self.handle.transpose(first, second))
        return view.contiguous() if contiguous else view

    def fill(self, value):
        _native.fill(self.handle, value)


class Parameter(Tensor):
    """A tensor that training changes."""

    def __init__(self, handle):
        super().__init__(handle)
        self.steps = 0

    def fill(self, value):
        super().fill(value)
        self.steps += 1


def pack_all(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor.contiguous() for tensor in tensors]
