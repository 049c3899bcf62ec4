"""Objective-C and the shader languages, which are read as C++.

A dialect respells what C++ lacks, in place, so that every offset holds. Once the C++ reader has cut the
result, the dialect adds the declarations that only it has.
"""

from collections.abc import Callable

from xref.languages.cfamily.dialects import shaders
from xref.languages.cfamily.dialects.objc_items import ObjectiveC
from xref.languages.cfamily.dialects.respelling import Respelling

_DIALECTS: dict[str, Callable[[bytes], Respelling]] = {
    "objc": ObjectiveC,
    "opencl": shaders.OpenCL,
    "metal": shaders.Metal,
    "glsl": shaders.Glsl,
    "hlsl": shaders.Hlsl,
}


def respelled(view: bytes, language: str) -> Respelling | None:
    """None for C, C++, CUDA and HIP."""
    return _DIALECTS[language](view) if language in _DIALECTS else None
