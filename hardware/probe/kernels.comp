#version 450
// The kernels of backend.h, one invocation for each element of the result.

#ifdef HALF
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define real float16_t
#else
#define real float
#endif

layout(local_size_x = 64) in;
layout(constant_id = 0) const int kernel = 0;
layout(binding = 0) readonly buffer A { real a[]; };
layout(binding = 1) readonly buffer B { real b[]; };
layout(binding = 2) writeonly buffer Result { real result[]; };
layout(push_constant) uniform Sizes { ivec4 size; };

void main() {
  const int i = int(gl_GlobalInvocationID.x);
  real sum = real(0);
  if (kernel == 0 && i < size.x * size.y) {
    for (int k = 0; k < size.z; ++k)
      sum += a[i / size.y * size.z + k] * b[k * size.y + i % size.y];
    result[i] = sum;
  } else if (kernel == 1 && i < size.x * size.y * size.z) {
    const int channel = i % size.z, x = i / size.z % size.y, y = i / size.z / size.y;
    for (int tap = 0; tap < 9; ++tap)
      sum += a[((y + tap / 3) * (size.y + 2) + x + tap % 3) * size.z + channel] * b[tap * size.z + channel];
    result[i] = sum;
  } else if (kernel == 2 && i < size.x) {
    result[i] = a[i] + b[i];
  }
}
