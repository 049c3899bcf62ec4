"""The reserved words. Lookups need them too, and must not load the grammars for that."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


C_KEYWORDS = word_set(
    """auto break case char const continue default do double else enum extern float for goto if inline int
    long register restrict return short signed sizeof static struct switch typedef typeof union
    unsigned void volatile while asm _Alignas _Alignof _Atomic _Bool _Generic _Static_assert
    __attribute__ __typeof__ __asm__"""
)
KEYWORDS = (C_KEYWORDS - {"restrict"}) | word_set(
    """alignas alignof bool catch class co_await co_return co_yield concept const_cast consteval constexpr
    constinit decltype delete dynamic_cast explicit false friend mutable namespace new noexcept
    nullptr operator private protected public reinterpret_cast requires static_assert static_cast
    template this thread_local throw true try typeid typename using virtual and or not __global__
    __device__ __host__ __shared__ __launch_bounds__"""
)
