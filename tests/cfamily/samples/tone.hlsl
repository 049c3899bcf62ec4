cbuffer Frame : register(b0) {
  row_major float4x4 view : packoffset(c0);
  float exposure;
}
Texture2D<float4> colours : register(t0, space1);
groupshared float tile[64];
struct Corner { float4 position : SV_Position; nointerpolation uint id : ID0; };

float tone(in float value, out float rest) {
  [unroll] for (int step = 0; step < 2; step++) { rest = step ? value : exposure; }
  return value;
}
Corner place(uint id) { Corner corner; return corner; }
float4 paint(Corner corner) : SV_Target { float rest; return tone(1, rest); }
[RootSignature(SIGNATURE)]
[numthreads(8, 8, 1)]
void average(uint3 thread : SV_DispatchThreadID) {}
