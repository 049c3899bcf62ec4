"""Whole logs about corpus/.

g++ 12 built a program with -g -fsanitize=address from the corpus's core and CPU kernels, and a `main`
that misuses a tensor. logs/ holds what it and gdb printed, and g++'s words on a build with parts missing.
"""

from pathlib import Path

import pytest

import xref
from xref import budget

LOGS = Path(__file__).parent / "logs"


def firsts(trace):
    return [
        f"{Path(place.path).name}:{place.line} {place.function}".strip()
        + "?" * (place.confidence != "resolved")
        for frame in trace.frames
        for place in frame.places[:1]
    ]


def test_address_sanitizer(corpus_index):
    text = (LOGS / "asan.txt").read_text()
    trace = corpus_index.trace(text)
    assert firsts(trace) == [
        "Kernels.cpp:34 tessel::copy_kernel",
        "Kernels.cpp:34 tessel::copy_kernel",
        "Dispatch.h:14 tessel::DispatchStub::operator()",
        "Tensor.cpp:67 tessel::Tensor::contiguous",
        "Tensor.cpp:56 tessel::Tensor::contiguous",
        "Allocator.cpp:14 tessel::HostAllocator::allocate",
        "Tensor.cpp:36 tessel::Storage::Storage",
        "Tensor.cpp:44 tessel::Tensor::Tensor",
        "Kernels.cpp:34 tessel::copy_kernel",
    ]
    assert len(trace.frames) == text.count("    #") + 1 and not trace.truncated
    assert all(frame.text == text.split("\n")[frame.line - 1] for frame in trace.frames)


def test_gdb(corpus_index):
    assert firsts(corpus_index.trace((LOGS / "gdb.txt").read_text())) == [
        "Tensor.cpp:32 tessel::fail",
        "Ops.cpp:10 tessel::blend",
        "Ops.cpp:17 tessel::blend",
        "Tensor.cpp:88 tessel::Tensor::operator+=",
        "Ops.cpp:10 tessel::blend",
    ]


def test_gcc_and_its_linker(corpus_index):
    assert firsts(corpus_index.trace((LOGS / "gcc.txt").read_text())) == [
        "Allocator.cpp:34 tessel::DeviceAllocator::release",
        "Allocator.cpp:38 tessel::DeviceAllocator::release",
        "Ops.h:3",
        "Kernels.cpp:4",
        "Kernels.cpp:24 tessel::blend_kernel",
        "Dispatch.h:36",
        "Kernels.cpp:24 tessel::blend_kernel",
        "Dispatch.h:38",
        "Tensor.cpp:35 tessel::Storage::Storage",
        "Allocator.cpp:59 tessel::allocator_for",
        "Tensor.cpp:38 tessel::Storage::~Storage",
        "Allocator.cpp:59 tessel::allocator_for",
    ]


def test_pages_of_frames(corpus_index):
    text = (LOGS / "gdb.txt").read_text()
    whole, page = corpus_index.trace(text, limit=None), corpus_index.trace(text, limit=2, offset=1)
    assert page.frames == whole.frames[1:3] and page.more and not whole.more and not page.truncated


def test_running_out_of_time_is_told(corpus_index, monkeypatch):
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    trace = corpus_index.trace((LOGS / "gdb.txt").read_text())
    assert trace.truncated and "not every line" in trace.caveat and trace.frames == []


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [(" \n", {}, "empty"), ("a", {"context": 99}, "context"), ("a", {"limit": 0}, "limit")],
)
def test_bad_arguments_are_named(corpus_index, text, options, cause):
    with pytest.raises(xref.BadInput, match=cause):
        corpus_index.trace(text, **options)
