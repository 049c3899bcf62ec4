"""Answers about the GPU kernels that a function or an operator launches."""

from dataclasses import dataclass, field

from xref.model.symbols import Call, Listing, Symbol

DEFAULT_DEPTH = 2
_DEEPER_NAMED = 5


@dataclass(frozen=True, slots=True)
class Kernel(Symbol):
    via: list[Call]
    """The likeliest path, from the target to the launch. Empty if the kernel is the target."""
    confidence: str
    """`resolved` if each of those calls is. Whether a branch is taken is never known."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LostTrail(Call):
    """A call or a launch that may run kernels which are not listed."""

    reason: str
    via: list[Call]
    """The path from the target, which ends in this call."""


@dataclass(frozen=True, slots=True)
class Kernels(Listing):
    kernels: list[Kernel]
    lost: list[LostTrail] = field(default_factory=list)
    deeper: list[Call] = field(default_factory=list)
    """The calls of operators and back ends that a greater `depth` would follow."""
    starts: list[str] = field(default_factory=list)
    """What the target was taken to be. Empty if it is nothing that runs."""

    @property
    def deeper_names(self) -> str:
        """The nearest of `deeper`, for a remark."""
        names, rest = [call.callee for call in self.deeper[:_DEEPER_NAMED]], len(self.deeper) - _DEEPER_NAMED
        return ", ".join(names) + (f" and {rest} more" if rest > 0 else "")
