"""From a name to its kernels, and back."""

import pytest

import xref
from tests.chain.tree import FILES
from tests.support import make_index
from xref.navigate.chain import search, steps

TABLE = "ATen/native/native_functions.yaml"


def place(path, text, after=""):
    at = FILES[path].index(after + text) + len(after)
    return xref.Place(path, FILES[path].count("\n", 0, at) + 1, at - FILES[path].rfind("\n", 0, at))


def names(answer):
    return [kernel.name for kernel in answer.kernels]


def losses(answer):
    return [(lost.callee, lost.reason) for lost in answer.lost]


RIPPLE = ["ripple_kernel", "tidy_kernel", "wipe_kernel"]


@pytest.mark.parametrize(
    ("target", "kernels"),
    [
        ("torch.blend", ["each_kernel", "wipe_kernel"]),
        ("blend", ["each_kernel", "wipe_kernel"]),
        ("aten::blend", ["each_kernel", "wipe_kernel"]),
        ("torch.ops.aten.blend.out", ["each_kernel", "wipe_kernel"]),
        ("torch.Tensor.blend_", ["each_kernel", "wipe_kernel"]),
        ("blend_stub", ["each_kernel"]),
        ("torch.shift", ["each_kernel"]),
        ("torch.smooth", RIPPLE),
        ("torch.nn.functional.smooth", RIPPLE),
        ("torch.nn.functional.ripple", RIPPLE),
        ("torch.nn.Ripple", RIPPLE),
        ("Net", RIPPLE),
        ("scaled", ["scale_kernel"]),
        ("torch.ops.fast.twice", ["scale_kernel"]),
        ("torch.ops.slow.scale", ["other_kernel"]),
        ("torch.ops.fast.tile", ["halve_kernel", "touch_kernel"]),
        (place("ext/use.py", "blur", "def "), ["blur_kernel"]),
        ("pixels.blur", ["blur_kernel"]),
        ("measure", ["area_kernel"]),
        ("cut", ["slice_kernel"]),
        ("specialised", ["attend"]),
        ("passed", ["passed_kernel"]),
        ("pasted", ["add_kernel"]),
        ("templated", ["functor_kernel"]),
        ("overridden", ["virtual_kernel"]),
        ("wipe_kernel", ["wipe_kernel"]),
        ("calm", []),
    ],
    ids=str,
)
def test_kernels_are_listed_once_and_likeliest_first(index, target, kernels):
    answer = index.kernels(target)
    assert (names(answer), losses(answer), answer.truncated) == (kernels, [], False)
    assert answer.starts


@pytest.mark.parametrize(
    ("target", "kernels", "lost"),
    [
        ("all_reduce", [], [("", steps.UNKNOWN_KERNEL)]),
        ("start", [], [("kernel", steps.UNKNOWN_KERNEL)]),
        ("listed", ["listed_kernel"], [("chosen", steps.UNKNOWN_KERNEL)]),
        ("half_known", ["passed_kernel"], [("kernel", steps.UNKNOWN_KERNEL)]),
        ("torch.product", [], [("cublasSgemm", steps.LIBRARY)]),
        ("torch.absent", [], [("absent_cuda", steps.UNDEFINED)]),
        ("idle", [], [("idle_stub", steps.UNREGISTERED)]),
        ("missing", [], [("torch.ops.fast.nowhere", steps.UNREGISTERED)]),
        ("from_registry", [], [("launcher", steps.POINTER)]),
        ("through_field", ["stored_kernel"], [("Ops::unset", steps.POINTER)]),
    ],
)
def test_a_lost_trail_is_told(index, target, kernels, lost):
    answer = index.kernels(target)
    assert (names(answer), losses(answer)) == (kernels, lost)


def test_a_path_names_each_call_and_its_place(index):
    (kernel, _) = index.kernels("torch.blend").kernels
    assert [
        (call.caller, call.callee, xref.Place(call.path, call.line, call.column)) for call in kernel.via
    ] == [
        ("torch.blend", "at::native::blend_out", place(TABLE, "blend_out")),
        ("at::native::blend_out", "blend_stub", place("ATen/native/Blend.cpp", "blend_stub")),
        ("blend_stub", "at::native::blend_impl", place("ATen/native/cuda/Ops.cu", "blend_stub")),
        ("at::native::blend_impl", "at::native::gpu_kernel", place("ATen/native/cuda/Ops.cu", "gpu_kernel")),
        (
            "at::native::gpu_kernel",
            "at::native::each_kernel",
            place("ATen/native/cuda/Loops.cuh", "each_kernel<"),
        ),
    ]
    # The stub is only passed on, so nothing after it is sure.
    assert [call.confidence for call in kernel.via] == ["resolved"] + ["possible"] * 4
    assert [kernel.confidence for kernel in index.kernels("torch.smooth").kernels][:2] == [
        "resolved",
        "possible",
    ]
    (lost,) = index.kernels("all_reduce").lost
    assert [call.caller for call in lost.via] == [
        "all_reduce",
        "step2",
        "step3",
        "step4",
        "step5",
        "launch_plan",
    ]


def test_what_lies_past_the_depth_is_named(index):
    def at(target, depth):
        answer = index.kernels(target, depth=depth)
        return names(answer), [call.callee for call in answer.deeper]

    assert at("torch.smooth", 0) == (RIPPLE[:1], ["torch.tidy"])
    assert at("torch.smooth", 1) == (RIPPLE[:2], ["torch.wipe"])
    assert at("torch.blend", 2)[1] == ["at::native::blend_sparse"]
    assert "scattered_kernel" in at("torch.blend", 3)[0]
    with pytest.raises(xref.BadInput, match="depth must be from 0 to 20"):
        index.kernels("blend", depth=21)


def test_a_search_that_is_cut_short_says_so(index, monkeypatch):
    monkeypatch.setattr(search, "MOST_NODES", 3)
    answer = index.kernels("all_reduce")
    assert answer.truncated and "ended after 3 functions" in answer.caveat


def test_an_unsaved_buffer_is_followed_and_then_forgotten(index):
    text = FILES["lib/ways.cu"].replace("start(passed_kernel)", "start(stored_kernel)")
    saved = place("lib/ways.cu", "passed()")
    assert names(index.kernels(xref.Place(saved.path, saved.line, saved.column, text))) == ["stored_kernel"]
    assert names(index.kernels(saved)) == ["passed_kernel"]


@pytest.mark.parametrize(
    ("target", "meant"),
    [
        ("torch.blend", place(TABLE, "blend")),
        ("torch.nn.functional.ripple", place("torch/nn/functional.py", "ripple")),
        ("torch.nn.Ripple", place("torch/nn/layers.py", "Ripple")),
        ("torch.onnx.export.blend", place("torch/onnx/export.py", "blend")),
        ("pixels.width", place("ext/ops.cu", "width")),
        (place("ext/use.py", "blur", "pixels."), place("ext/ops.cu", "blur", '"')),
        (place("ext/use.py", "Image"), place("ext/ops.cu", "Image")),
        (place("ext/use.py", "ModelSlice"), place("ext/ops.cu", "ModelSlice")),
        (place("ext/use.py", "apply", "Scale."), place("ext/use.py", "forward")),
        (place("ext/use.py", "BLOCK"), place("ext/tiles.py", "BLOCK")),
    ],
    ids=str,
)
def test_a_python_name_leads_to_what_python_runs(index, target, meant):
    best = index.definition(target).definitions[0]
    assert xref.Place(best.path, best.line, best.column) == meant


def test_only_an_autograd_function_forwards_apply(index):
    found = index.definition(place("ext/use.py", "apply", "Plain.")).definitions
    assert "forward" not in [one.name for one in found]


def test_python_kernels_have_a_space_and_launches(index):
    spaces = {one.name: one.space for one in index.outline("ext/tiles.py").symbols}
    assert spaces == {
        "halve": "device",
        "halve_kernel": "global",
        "touch": "device",
        "touch_kernel": "global",
    }
    assert [one.config for one in index.launches("halve_kernel").launches] == ["(8,)"]
    assert [one.config for one in index.launches("touch_kernel").launches] == ["4, 32"]
    assert not index.launches("handlers").launches


@pytest.mark.parametrize(
    ("kernel", "callers"),
    [
        ("each_kernel", {"torch.blend"}),
        ("ripple_kernel", {"torch._C._nn.ripple", "torch.smooth", "ripple", "Ripple.forward"}),
        ("scale_kernel", {"torch.ops.fast.scale", "torch.ops.fast.twice", "scaled"}),
        ("slice_kernel", {"cut"}),
        ("touch_kernel", {"tile", "torch.ops.fast.tile"}),
        ("blur_kernel", {"pixels.blur", "blur"}),
        ("attend", {"specialised"}),
        ("functor_kernel", {"templated"}),
    ],
)
def test_callers_climb_to_python(index, kernel, callers):
    found = {call.caller for call in index.callers(kernel, depth=8, limit=None).calls}
    assert callers <= found


def test_a_tree_describes_its_own_framework(tmp_path):
    files = {
        "xref.toml": """
            [[patterns]]
            path = "ops.yaml"
            pattern = '^- op: (?P<name>\\w+)'
            [chain]
            quiet = ["log::*"]
            libraries = ["vendor_*"]
            [[chain.tables]]
            path = "ops.yaml"
            modules = ["mini"]
            python_names = [{ name = "mini.{0}" }]
            home = "mini::ops"
            """,
        "ops.yaml": "- op: fill\n",
        "fill.cu": """
            __global__ void fill_kernel() {}
            __global__ void dump_kernel() {}
            namespace log { void dump() { dump_kernel<<<1, 1>>>(); } }
            namespace mini::ops { void fill() { log::dump(); fill_kernel<<<1, 1>>>(); vendor_sync(); } }
            void outer() { at::empty(1); at::zeros(1); }
            """,
    }
    index = make_index(tmp_path, files)
    answer = index.kernels("mini.fill")
    assert (answer.starts, names(answer)) == (["mini.fill"], ["fill_kernel"])
    assert losses(answer) == [("vendor_sync", steps.LIBRARY)]
    assert names(index.kernels("log::dump")) == ["dump_kernel"]
    assert losses(index.kernels("outer")) == [("at::zeros", steps.LIBRARY)]


def test_a_table_is_found_by_any_glob_that_fits_it(tmp_path):
    globs = {
        "a/ops.yaml": "a/ops.*",
        "b/ops.yaml": "b/**",
        "cd/ops.yaml": "c*.yaml",
        "e/ops.yaml": "{e/ops.yaml,f}",
        "g/ops.yaml": "./g/op?.yam[kl]",
    }
    settings = "[[patterns]]\npath = '*.yaml'\npattern = '^- op: (?P<name>\\w+)'\n" + "".join(
        f"[[chain.tables]]\npath = '{glob}'\nmodules = ['mini']\nhome = 'home'\n"
        "python_names = [{ name = 'mini.{0}' }]\n"
        for glob in globs.values()
    )
    files = {path: f"- op: op_{path[0]}\n" for path in globs}
    launcher = "__global__ void k_X() {}\nnamespace home { void op_X() { k_X<<<1, 1>>>(); } }\n"
    code = "".join(launcher.replace("X", path[0]) for path in globs)
    index = make_index(tmp_path, files | {"xref.toml": settings, "ops.cu": code})
    for path in globs:
        answer = index.kernels(operator := f"mini.op_{path[0]}")
        assert (answer.starts, names(answer)) == ([operator], [f"k_{path[0]}"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[chain]\nquite = []", "unknown key 'quite' in chain; did you mean quiet"),
        ('[[chain.tables]]\npath = "a"\nhoem = ""', "did you mean home"),
        ('[[chain.tables]]\npath = "a"\ndelegate = "("', "chain table 1 .* not valid RE2"),
        ('[[chain.tables]]\npath = "a"\ndelegate = "x"', "delegate needs a group"),
        ('[chain]\nnative_modules = ["init"]', "must hold"),
    ],
)
def test_faulty_rules_are_named(tmp_path, settings, message):
    with pytest.raises(xref.BadInput, match=message):
        make_index(tmp_path, {"xref.toml": settings})
