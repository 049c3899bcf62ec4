typedef struct { float4 weights; __global float *next; } Taps;
__constant float SCALE = 2.0f;
float mix2(__local const float *a, private float b) { return (*a + b) / SCALE; }

__kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void blur_row(__global float *restrict pixels, read_only image2d_t image) {
  local float tile[8];
  float4 colour = (float4)(0, 0, 0, 1);
}
kernel void clear(global int *cells) {}
