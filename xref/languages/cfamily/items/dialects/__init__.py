"""Objective-C and the shader languages, which are read as C++.

A dialect respells what C++ lacks, in place, so that every offset holds. Once the C++ reader has cut the
result, the dialect adds the declarations that only it has.
"""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xref.languages.cfamily.items.dialects.respelling import Respelling

# Each is loaded on first use, since most trees have none and its patterns take time to compile.
_DIALECTS = {
    "objc": "objc_items:ObjectiveC",
    "opencl": "shaders:OpenCL",
    "metal": "shaders:Metal",
    "glsl": "shaders:Glsl",
    "hlsl": "shaders:Hlsl",
}


def respelled(view: bytes, language: str) -> Respelling | None:
    """None for C, C++, CUDA and HIP."""
    return resolve_name(f"{__name__}.{_DIALECTS[language]}")(view) if language in _DIALECTS else None
