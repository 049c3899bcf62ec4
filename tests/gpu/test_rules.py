import pytest

from xref.errors import BadInput
from xref.languages import rules
from xref.languages.lexical import mask
from xref.languages.rules.shipped import shipped_rules
from xref.languages.rules.validation import validate_rules
from xref.model.facts import MacroRule, PatternRule, SyntaxSettings
from xref.settings import Settings, check_passed

DEFAULTS = SyntaxSettings()


def by_macros(source, settings=DEFAULTS):
    return rules.macro_decls(source.encode(), mask(source.encode(), "cpp"), settings)


def brief(decls):
    return [" ".join(filter(None, (decl.role, decl.name, decl.target))) for decl in decls]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("DECLARE_DISPATCH(void (*)(int, int), mix_stub);", ["definition mix_stub", "declaration mix_stub"]),
        ("DEFINE_DISPATCH(mix_stub);", ["definition mix_stub"]),
        ("REGISTER_DISPATCH(mix_stub,\n  &cpu::mix<float, 2>);", ["register mix_stub cpu::mix"]),
        ("REGISTER_ARCH_DISPATCH(mix_stub, AVX2, &mix);", ["register mix_stub mix"]),
        ("REGISTER_CUDA_DISPATCH(mix_stub, nullptr);", ["register mix_stub"]),
        ("REGISTER_NO_CPU_DISPATCH(mix_stub);", ["register mix_stub"]),
        ("TORCH_IMPL_FUNC(blend_out)(int a) {}", ["definition blend_out"]),
        ("REGISTER_CUDA_OPERATOR(Mix, MixOp<float, Context>);", ["register Mix MixOp"]),
        ("OPERATOR_SCHEMA(Mix).NumInputs(2);", ["definition Mix"]),
        ("TEST(Suite, Name) {}", ["definition TEST(Suite, Name)"]),
        ("TEST_F(Suite, 2d) {}", ["definition TEST_F(Suite, 2d)"]),
        ("SYSCALL_DEFINE2(mix, int, a, int, b) {}", ["definition sys_mix"]),
        ("DEFINE_EVENT(family, mixed, TP_PROTO(int a));", ["definition trace_mixed", "definition mixed"]),
        ("static DEFINE_PER_CPU(struct a *, mixes);", ["definition mixes"]),
        ("#define BOTH(name) \\\n  DEFINE_DISPATCH(name)", []),
        ("#define TWO \\\n DEFINE_IDA(a); \\\n DEFINE_IDA(b)\nDEFINE_IDA(c);", ["definition c"]),
        ("DEFINE_IDA(a;\nDEFINE_IDA(c);", ["definition c"]),
        ('// DEFINE_MUTEX(a)\nputs("DEFINE_MUTEX(b)");', []),
        ("INIT_LIST_HEAD(a); LIST_HEAD(, entry) b; DEFINE_MUTEX(a->b); DEFINE_MUTEX(", []),
        ("if (TEST(a, b)) x = TEST(c, d);", []),
        ("int f() { return TEST(a, b); }", []),
    ],
)
def test_shipped_macros(source, expected):
    assert brief(by_macros(source)) == expected


def test_a_symbol_stands_at_its_argument():
    source = "/* é */ static DEFINE_MUTEX(a); DEFINE_PER_CPU(int,\n  b\n);"
    first, second = by_macros(source)
    assert (first.line, first.column, first.specifiers) == (1, 29, ("static", "internal"))
    assert (second.line, second.column, second.end_line) == (2, 3, 3)
    assert source.encode()[second.start : second.end] == b"DEFINE_PER_CPU(int,\n  b\n)"


def test_own_rules_add_to_and_replace_shipped_ones():
    own = (MacroRule("TEST", name="test_{0}"), MacroRule("MY_*_OP", role="register", target=1))
    found = by_macros('TEST(a) {} MY_FAST_OP("ns::mix.out", &f); TEST_F(S, N) {}', SyntaxSettings(macros=own))
    assert brief(found) == ["definition test_a", "register mix f", "definition TEST_F(S, N)"]


OPERATORS = """\
- func: mix.Tensor(Tensor a) -> Tensor
  dispatch:
    CPU, Meta: mix_cpu

    CUDA: mix_cuda  # fast
# - func: old(Tensor a) -> Tensor
- func: view(Tensor a) -> Tensor
other:
    CPU: stray
"""


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        (
            "a/native_functions.yaml",
            OPERATORS,
            ["definition mix", "register mix mix_cpu", "register mix mix_cuda", "definition view"],
        ),
        ("a/not_native_functions.yaml", OPERATORS, []),
        ("a.cpp", 'm.impl("ns::mix.out",\n TORCH_FN(a::f));\n// m.impl("old", g);', ["register mix a::f"]),
        ("a.cu", 'm.def("mix", &f); m.def("g", [] {});', ["register mix f", "register g"]),
        (
            "fs/Kconfig.debug",
            "config MIX\n\thelp\n\t  config files",
            ["definition MIX", "definition CONFIG_MIX"],
        ),
        ("a.S", "SYM_FUNC_START(mix)\n\tret\nSYM_FUNC_END(mix)\n", ["definition mix"]),
        ("syscall_64.tbl", "7\tcommon\tmix\t\tsys_mix\n", ["register __NR_mix sys_mix"]),
    ],
)
def test_shipped_patterns(path, source, expected):
    assert brief(rules.pattern_decls(source.encode(), path, DEFAULTS)) == expected


def test_an_entry_covers_its_indented_lines():
    found = rules.pattern_decls(OPERATORS.encode(), "native_functions.yaml", DEFAULTS)
    assert [(decl.line, decl.column, decl.end_line) for decl in found] == [
        (1, 9, 5),
        (3, 16, 3),
        (5, 11, 5),
        (7, 9, 7),
    ]


def test_shipped_rules_are_valid():
    shipped = shipped_rules()
    assert validate_rules(shipped.macros, shipped.patterns) is None


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        (MacroRule("A|B"), "macro's name"),
        (MacroRule("*"), "macro's name"),
        (MacroRule("A", argument=-1), "counted from 0"),
        (MacroRule("A", role="owner"), "role: .owner. is not definition"),
        (MacroRule("A", kind="<b>"), "kind"),
        (MacroRule("A", target=1), "register"),
        (MacroRule("A", name="{0.__class__}"), "braces"),
        (MacroRule("A", name="{first}"), "unknown field"),
        (PatternRule("*.x", r"(?P<name>\w+)(?=:)"), "RE2"),
        (PatternRule("*.x", r"\w+"), "needs a group"),
        (PatternRule("*.x", r"(?P<name>\w*)"), "empty text"),
        (PatternRule("*.x", r"(?P<name>\w+)", name="{other}"), "no group"),
        (PatternRule("", r"(?P<name>\w+)"), "glob"),
    ],
)
def test_a_faulty_rule_is_refused_in_one_line(rule, complaint):
    settings = Settings(macros=(rule,)) if isinstance(rule, MacroRule) else Settings(patterns=(rule,))
    with pytest.raises(BadInput, match=rf"^[^\n]*(rule 1|\[0\])[^\n]*{complaint}[^\n]*$"):
        check_passed(settings)


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("// !!! This is a file automatically generated by hipify!!!", True),
        ("# @" + "generated by a script", True),
        ("// Code generated by stringer. DO NOT EDIT.", True),
        ("/*\n * Automatically generated file; do not change.\n */", True),
        ("// Generated by the protocol buffer compiler.", True),
        ("# This file was auto-generated from a table", True),
        ('banner = "// @' + 'generated"', False),
        ("// Helpers for the generated kernels.", False),
        ("// The table below is read by code that is\n// generated by the build.", False),
        ("\n" * 50 + "// Generated by hand", False),
    ],
)
def test_generated_banner(head, expected):
    assert rules.is_generated(head.encode()) is expected
