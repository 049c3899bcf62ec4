#version 450
precision highp float;
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float values[]; };
layout(push_constant) uniform Sizes { uint rows; uint columns; } sizes;
layout(location = 0) flat in ivec2 cell;
shared float partial[64];
struct Range { float low, high; };

void widen(inout Range range, in highp float sample) { range.high = max(range.high, sample); }
void main() { Range all; widen(all, values[sizes.rows]); }
