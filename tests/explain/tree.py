"""A small tree with aliases, macros, operators and specialisations, for all that explains them."""

from xref import Place

VEC_H = """\
#pragma once
namespace geo {
template <class T> struct Vec {
  using Element = T;
  using Reference = Element&;
  /** @brief The sum.
   *  @param other what to add
   *  @return a new vector */
  Vec operator+(const Vec& other) const;
  Vec operator~() const;
  Reference operator[](int at);
  Element first() const;
};
using Real = float;
using Point = Vec<Real>;
struct Log { Log& operator<<(int value); ~Log(); };
struct Twice { int operator()(int value) const; };
unsigned long operator""_KiB(unsigned long long count);

template <class T, int N> struct Op { static int run(); };
template <class T> struct Op<T, 1> {
  static int run() { return 1; }
};
template <class T> struct Op<T*, 2> { static int run(); };
}
"""
MACROS_H = """\
#define SQUARE(x) ((x) * (x))
#define CHECK(ok) do { if (!(ok)) { fail(#ok); } count++; } while (0)
#define NOTHING
#ifdef WIDE
#define LANES 64
#else
#define LANES 32
#endif
#define WARPS(n) (n / LANES)
"""
MAIN_CPP = """\
#include "vec.h"
#include "macros.h"
using namespace geo;
int work(Point a, Point b, Log* log, Twice twice, int n) {
  auto sum = a + b;
  auto head = sum.first();
  /* 😀 */ *log << n << 2;
  a[n] = twice(n+n);
  CHECK(SQUARE(n) < sizeof("<b>```"));
  NOTHING delete log;
  auto lost = elsewhere();
  b = ~a;
  return Op<int, 1>::run() + WARPS(n) + 4_KiB;
}
template <class U> int open() { return Op<U, 2>::run(); }
"""
FILES = {"vec.h": VEC_H, "macros.h": MACROS_H, "main.cpp": MAIN_CPP, "tool.py": "size = 1\n"}


def place(marked, path="main.cpp", files=FILES):
    """The first place that reads so, at the `|` in the text or else at its start."""
    before, _, after = marked.rpartition("|")
    lines = files[path][: files[path].index(before + after) + len(before)].split("\n")
    return Place(path, len(lines), len(lines[-1]) + 1)
