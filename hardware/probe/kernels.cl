// The kernels of backend.h, one work item for each element of the result.

#ifdef HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half real;
#else
typedef float real;
#endif

kernel void matmul(global const real *a, global const real *b, global real *result, int4 size) {
  const int i = get_global_id(0);
  if (i >= size.x * size.y)
    return;
  real sum = 0;
  for (int k = 0; k < size.z; ++k)
    sum += a[i / size.y * size.z + k] * b[k * size.y + i % size.y];
  result[i] = sum;
}

kernel void depthwise(global const real *a, global const real *b, global real *result, int4 size) {
  const int i = get_global_id(0);
  if (i >= size.x * size.y * size.z)
    return;
  const int channel = i % size.z, x = i / size.z % size.y, y = i / size.z / size.y;
  real sum = 0;
  for (int tap = 0; tap < 9; ++tap)
    sum += a[((y + tap / 3) * (size.y + 2) + x + tap % 3) * size.z + channel] * b[tap * size.z + channel];
  result[i] = sum;
}

kernel void add(global const real *a, global const real *b, global real *result, int4 size) {
  const int i = get_global_id(0);
  if (i < size.x)
    result[i] = a[i] + b[i];
}
