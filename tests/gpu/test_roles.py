import random
import re

import pytest

from xref.languages.launches import find_launches
from xref.languages.lexical import mask
from xref.languages.roles import role_at

# In each, the role is that of `x`.
ROLES = {
    "write": """
        x = 1; | s->x = 1; | s.x += 2; | x <<= 1; | x++; | --x; | ++s->a[i].x; | ++(*s).x; | x[i][j] = 0;
        *x++ = 0; | { .x = 1 } | WRITE_ONCE(s->x, 1); | smp_store_release(&s->x, 1); | if (a) x = 1;
        atomic_inc(&x); | ns::x = 1; | f(a)->x = 1; | for (x=0;;) | x := 1
    """,
    "address": """
        take(&s->x); | p = &x; | return &x; | f(a, &x[2]); | (void *)&x | (T)&x | (char*) & x | &ns::x;
        c ? &x : 0 | f(&(s->x)) | f(&mut x) | f(&Box<T>::x) | { &x } | p == &x
    """,
    "call": """
        x(); | x (1); | s->x(1); | x<int>(1); | x<A<B>, (1 > 2)>(a); | x<T&&>(a); | (*s->x)(1); | f(&x(1));
        x::<u8>(1) | x!(1) | x<decltype(a->b)>()
    """,
    "launch": """
        x<<<1, 2>>>(); | ns::x<V<float>>\\n<<<g, b>>>(p); | hipLaunchKernelGGL((x<T>), g, b, 0, s);
        cudaLaunchKernel((void*)&x, g, b, a, 0, s); | (*x)<<<1, 1>>>();
    """,
    "use": """
        return s->x; | x == 1 | x <= 1 | x != 1 | a & x | a &x | a && x | f(a) & x | (a + b)&x | a[1] & x
        x->a = 1; | f(&x->a); | *x = 1; | *s->x = 1; | a[x] = 1; | WRITE_ONCE(a, x); | WRITE_ONCE(x->a, 1);
        x < a && b > (c) | f(x < a, b > (c)); | [&x] {} | [a, &x] {} | x => 1
        sizeof(a) & x | k<x><<<1, 1>>>();
        k<<<x, 1>>>(); | hipLaunchKernelGGL(k, x, b, 0, s); | x::k<<<1, 1>>>(); | vector<T> &x | ++x->a;
    """,
}


def role_of_x(source, language="cpp"):
    masked = mask(source.encode(), language)
    return role_at(masked, *re.search(rb"\bx\b", masked).span(), language)


@pytest.mark.parametrize("role", ROLES)
def test_roles(role):
    sources = [one.strip().replace("\\n", "\n") for one in re.split(r" \| |\n", ROLES[role].strip())]
    assert {source: role_of_x(source) for source in sources} == dict.fromkeys(sources, role)


@pytest.mark.parametrize(
    ("source", "role"),
    [
        ("self.x = 1", "write"),
        ("x, y = f()", "write"),
        ("y, self.x = f()", "write"),
        ("x: int = 1", "write"),
        ("x //= 2", "write"),
        ("if (x := f()):", "write"),
        ("f(x=1)", "use"),
        ("f(\n    a,\n    x=1,\n)", "use"),
        ("y: x = 1", "use"),
        ("a = x\n(b)", "use"),
        ("a.x(1)", "call"),
    ],
)
def test_roles_in_python(source, role):
    assert role_of_x(source, "python") == role


@pytest.mark.parametrize("following", ["[1] = a,", "(void)a;", "++a;", "= 1;"])
def test_a_directive_ends_with_its_line(following):
    assert role_of_x(f"#ifdef x\n{following}\n#endif") == "use"


def test_roles_in_assembly():
    assert [role_of_x(line, "asm") for line in ("\tcall\tx", "\tmovq x(%rip), %rax")] == ["call", "use"]


def test_a_lambdas_specifier_is_not_called():
    assert role_at(b"f([=] ON_GPU (int i) {});", 6, 12) == "use"


def launches_in(source):
    text = source.encode()
    masked = mask(text, "cuda")
    sites = find_launches(text, masked)
    for site in sites:
        word = re.compile(rb"\w+").match(text, site.offset)
        assert role_at(masked, *word.span()) == "launch"
    return [(site.name, site.config) for site in sites]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ns::fill<Vec<float>>\n<<<g, 256, 0, s>>>(p);", [("fill", "g, 256, 0, s")]),
        ("#define LAUNCH(T) fill<T> \\\n <<<1, \\\n 32>>>(p)", [("fill", "1, 32")]),
        ("hipLaunchKernelGGL((fill<T>), g, b, 0, s, p)", [("fill", "g, b, 0, s")]),
        (
            "hipLaunchKernelGGL(HIP_KERNEL_NAME(a::fill<T, 2>), dim3(1, 2), b, 0, s)",
            [("fill", "dim3(1, 2), b, 0, s")],
        ),
        (
            "cudaLaunchKernel(reinterpret_cast<void*>(&fill<A, B>), g, b, args, 0, s)",
            [("fill", "g, b, 0, s")],
        ),
        ("cudaLaunchKernelEx(&config, fill, p)", [("fill", "&config")]),
        (
            "fill<(N > 2), decltype(a->b)><<<n >> 1, /* threads */ f<g<T>>()>>>(p)",
            [("fill", "n >> 1, f<g<T>>()")],
        ),
        ("fill<1 << 4><<<1, size<V<T>>>>>(p)", [("fill", "1, size<V<T>>")]),
        ("fill << <1, 2 >> > (p)", [("fill", "1, 2")]),
        ("if (a) (fill<T>)<<<1, 2>>>(p);", [("fill", "1, 2")]),
        ("table[i]<<<1, 2>>>(p);", [("table", "1, 2")]),
        ("#define L(n) fill_##n<<<1, 2>>>()", [("fill_##n", "1, 2")]),
        ("#if A\none<T>\n#else\ntwo\n#endif\n<<<1, 2>>>(p);", [("one", "1, 2"), ("two", "1, 2")]),
        ('// fill<<<1, 2>>>()\nputs("fill<<<1, 2>>>()");', []),
        ("friend S& operator<<<T>(S&, V<V<V<T>>>);", []),
        ("a\n<<<<<<< ours\nb\n>>>>>>> theirs\n", []),
        ("int cudaLaunchKernel(const void* func, dim3 grid, dim3 block);", []),
        ("#define hipLaunchKernelGGL(k, g, b) run(k)", []),
        ("my_cudaLaunchKernel(fill, g, b);", []),
    ],
)
def test_launches(source, expected):
    assert launches_in(source) == expected


def test_broken_source_never_raises():
    rng = random.Random(3)
    pieces = [
        "x",
        "k",
        "<<<",
        ">>>",
        "<",
        ">",
        "(",
        ")",
        "[",
        "]",
        "&",
        "*",
        "->",
        "::",
        "=",
        ",",
        ";",
        "\n",
        "\\\n",
        "#if A\n",
        "#else\n",
        "#endif\n",
        "##",
        "cudaLaunchKernel(",
    ]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 14))).encode()
        assert all(0 <= site.offset < len(text) for site in find_launches(text, text))
        assert all(role_at(text, *word.span()) in ROLES for word in re.finditer(rb"\w+", text))
