"""The reserved words of the languages that xref parses. They are coloured; every other word is a link."""

from functools import cache

_C = """auto break case const continue default do else enum extern for goto if inline register restrict
    return sizeof static struct switch typedef union volatile while asm typeof defined _Alignas _Alignof
    _Atomic _Generic _Noreturn _Static_assert _Thread_local __asm__ __attribute__ __declspec __inline__
    __restrict __restrict__ __typeof__ __volatile__"""
_CPP = f"""{_C} alignas alignof and catch class co_await co_return co_yield concept const_cast consteval
    constexpr constinit decltype delete dynamic_cast explicit export final friend mutable namespace new
    noexcept not or override private protected public reinterpret_cast requires static_assert
    static_cast template this thread_local throw try typeid typename using virtual __constant__
    __device__ __forceinline__ __global__ __host__ __launch_bounds__ __managed__ __noinline__ __shared__"""
_C_TYPES = (
    "bool char double float int long short signed unsigned void wchar_t char8_t char16_t char32_t _Bool"
)
_SHADER_TYPES = f"{_C_TYPES} true false half uint uchar ushort ulong " + " ".join(
    f"{scalar}{size}" for scalar in ("float", "half", "int", "uint") for size in (2, 3, 4)
)
_JAVASCRIPT = """as async await break case catch class const continue debugger default delete do else
    export extends finally for from function if import in instanceof let new of return static super
    switch this throw try typeof var void while with yield"""
_FORTRAN = """allocatable allocate associate bind call case class common contains continue cycle deallocate
    dimension do else elseif end enddo endif exit external function goto if implicit in inout intent interface
    module none only optional out parameter pointer private procedure program public pure recursive return
    save select stop submodule subroutine then type use while"""
_FORTRAN_TYPES = "character complex double integer logical precision real"
_TYPESCRIPT = f"""{_JAVASCRIPT} abstract declare enum implements interface keyof namespace private
    protected public readonly satisfies type"""

_PYTHON = """and as assert async await break class continue def del elif else except finally for from global
    if import in is lambda nonlocal not or pass raise return try while with yield"""

# Each row holds the keywords, then the built-in types and constants.
_WORDS = {
    "c": (_C, f"{_C_TYPES} true false NULL"),
    "cpp cuda hip": (_CPP, f"{_C_TYPES} true false NULL nullptr"),
    "objc": (
        f"""{_CPP} interface implementation protocol end property synthesize selector optional required
        autoreleasepool synchronized finally self super __block __weak __strong __bridge nullable nonnull""",
        f"{_C_TYPES} true false NULL nullptr nil Nil YES NO id instancetype BOOL SEL",
    ),
    "opencl": (
        f"""{_C} kernel global local constant private read_only write_only __kernel __global __local
        __constant __private __read_only __write_only""",
        _SHADER_TYPES,
    ),
    "metal": (f"{_CPP} kernel vertex fragment device constant thread threadgroup", _SHADER_TYPES),
    "glsl": (
        f"""{_C} layout uniform buffer shared in out inout attribute varying flat readonly writeonly coherent
        precision highp mediump lowp discard""",
        f"{_SHADER_TYPES} vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 mat2 mat3 mat4",
    ),
    "hlsl": (
        f"{_C} cbuffer tbuffer groupshared uniform in out inout packoffset discard class namespace template",
        f"{_SHADER_TYPES} float3x3 float4x4",
    ),
    "python starlark": (_PYTHON, "True False None"),
    "cython": (
        f"{_PYTHON} cdef cimport cpdef cppclass ctypedef enum extern nogil struct",
        "True False None NULL",
    ),
    "rust": (
        """as async await break const continue crate dyn else enum extern fn for if impl in let loop
        match mod move mut pub ref return self static struct super trait type unsafe use where while""",
        "true false bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize",
    ),
    "go": (
        """break case chan const continue default defer else fallthrough for func go goto if import
        interface map package range return select struct switch type var""",
        """true false nil iota any bool byte error float32 float64 int int8 int16 int32 int64 rune string uint
        uint8 uint16 uint32 uint64 uintptr""",
    ),
    "java": (
        """abstract assert break case catch class continue default do else enum extends final finally for if
        implements import instanceof interface native new package private protected public return static super
        switch synchronized this throw throws transient try var volatile while""",
        "true false null boolean byte char double float int long short void",
    ),
    "javascript": (_JAVASCRIPT, "true false null undefined"),
    "typescript tsx": (_TYPESCRIPT, "true false null undefined any boolean never number string unknown"),
    "shell": (
        """case declare do done elif else esac exit export fi for function if in local readonly return
        select then until while""",
        "true false",
    ),
    "cmake": (
        """break continue else elseif endforeach endfunction endif endmacro endwhile foreach function if
        include macro option return set unset while AND DEFINED EXISTS MATCHES NOT OR STREQUAL""",
        "ON OFF TRUE FALSE",
    ),
    "csharp": (
        """abstract as async await base break case catch class const continue default delegate do else enum
        event explicit extern finally fixed for foreach goto if implicit in interface internal is lock
        namespace new operator out override params partial private protected public readonly ref return sealed
        sizeof static struct switch this throw try typeof unsafe using var virtual volatile while yield""",
        """true false null bool byte char decimal double float int long object sbyte short string uint ulong
        ushort void""",
    ),
    "fortran": (f"{_FORTRAN} {_FORTRAN.upper()}", f"{_FORTRAN_TYPES} {_FORTRAN_TYPES.upper()}"),
    "kotlin": (
        """abstract as break by catch class companion const constructor continue do else enum external finally
        for fun if import in inline interface internal is object override package private protected public
        return sealed super suspend this throw try typealias val var vararg when while""",
        "true false null",
    ),
    "lua": (
        "and break do else elseif end for function goto if in local not or repeat return then until while",
        "true false nil",
    ),
    "perl": (
        """and cmp do else elsif eq for foreach ge gt if last le local lt my ne next no not or our package qw
        require return sub unless until use while""",
        "undef",
    ),
    "php": (
        """abstract as break case catch class clone const continue default do echo else elseif enum extends
        final finally fn for foreach function global if implements instanceof interface namespace new private
        protected public readonly return static switch throw trait try use while yield""",
        "true false null bool float int void",
    ),
    "protobuf": (
        """enum extend extensions import message oneof option optional package repeated required reserved
        returns rpc service stream syntax""",
        """true false bool bytes double fixed32 fixed64 float int32 int64 sfixed32 sfixed64 sint32 sint64
        string uint32 uint64""",
    ),
    "ruby": (
        """alias and begin break case class def do else elsif end ensure for if in module next not or redo
        rescue retry return self super then undef unless until when while yield""",
        "true false nil",
    ),
    "scala": (
        """abstract case catch class def do else enum extends final finally for given if implicit import lazy
        match new object override package private protected return sealed super then this throw trait try type
        val var while with yield""",
        "true false null",
    ),
    "swift": (
        """as associatedtype async await break case catch class continue default defer do else enum extension
        fileprivate final for func guard if import in inout internal is let mutating override private protocol
        public repeat return self static struct super switch throw throws try typealias var where while""",
        "true false nil",
    ),
    "systemverilog": (
        """always always_comb always_ff always_latch assert assign automatic begin case class default else end
        endcase endclass endfunction endgenerate endinterface endmodule endpackage endtask enum extends extern
        for foreach fork function generate genvar if import initial inout input interface join localparam
        modport module negedge output package packed parameter posedge return struct super task this typedef
        union unique virtual while""",
        "null bit byte int integer logic longint real reg signed string unsigned void wire",
    ),
}


@cache
def coloured_keywords(language: str) -> dict[str, str]:
    """The HTML of each of a language's reserved words."""
    keywords, constants = next((row for names, row in _WORDS.items() if language in names.split()), ("", ""))
    return {
        word: f'<span class="{colour}">{word}</span>'
        for colour, words in (("k", keywords), ("n", constants))
        for word in words.split()
    }
