#include <metal_stdlib>
using namespace metal;
constant float AMBIENT [[function_constant(0)]];
struct Corner { float4 position [[position]]; half2 uv; };
static float shade(thread const Corner &corner) { return corner.position.x; }

vertex Corner place(uint id [[vertex_id]], const device float4 *points [[buffer(0)]]) { return Corner(); }
fragment half4 paint(Corner in [[stage_in]]) { return shade(in); }
template <typename T> [[kernel]] void fill(device T *out, threadgroup T *shared) { T vertex = 0; }
template [[host_name("fill_float")]] kernel void fill<float>(device float *, threadgroup float *);
