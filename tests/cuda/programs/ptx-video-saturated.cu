// The scalar video instructions with .sat, alone and before a second operation.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int count = 14, cases = count * count * count;
__constant__ unsigned edges[count] = {0,          1,          11,         300,        0x40000000,
                                      0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001, 0xc0000000,
                                      0xfffffed4, 0xfffffffe, 0xffffffff, 0x12345678};

// clang-format off
#define FORMS(X) \
  X("vadd.u32.s32.s32") X("vadd.s32.s32.s32") X("vadd.s32.s32.u32") \
  X("vsub.u32.s32.s32") X("vsub.s32.s32.s32") X("vsub.s32.s32.u32") \
  X("vabsdiff.u32.s32.s32") X("vabsdiff.s32.s32.s32") X("vabsdiff.u32.u32.u32") \
  X("vabsdiff.s32.s32.u32") X("vabsdiff.s32.u32.s32") X("vabsdiff.s32.u32.u32") \
  X("vmin.u32.s32.s32") X("vmin.s32.s32.s32") X("vmin.u32.u32.u32") \
  X("vmin.u32.s32.u32") X("vmin.s32.s32.u32") X("vmin.u32.u32.s32") \
  X("vmin.s32.u32.s32") X("vmin.s32.u32.u32") X("vmax.u32.s32.s32") \
  X("vmax.s32.s32.s32") X("vmax.u32.u32.u32") X("vmax.u32.s32.u32") \
  X("vmax.s32.s32.u32") X("vmax.u32.u32.s32") X("vmax.s32.u32.s32") \
  X("vmax.s32.u32.u32")
// clang-format on
#define NAME(form) form,
#define THEN(form)                                                    \
  asm(form " %0, %1, %2, %3;" : "=r"(*out) : "r"(a), "r"(b), "r"(c)); \
  out += cases;
#define RUN(form)                                             \
  asm(form ".sat %0, %1, %2;" : "=r"(*out) : "r"(a), "r"(b)); \
  out += cases;                                               \
  THEN(form ".sat.min") THEN(form ".sat.max") THEN(form ".sat.add")

__global__ void kernel(unsigned* out) {
  const unsigned a = edges[threadIdx.x], b = edges[threadIdx.y], c = edges[blockIdx.x];
  out += (blockIdx.x * count + threadIdx.y) * count + threadIdx.x;
  FORMS(RUN)
}

int main() {
  const char* names[] = {FORMS(NAME)};
  unsigned* out;
  cudaMallocManaged(&out, sizeof names / sizeof *names * 4 * cases * sizeof *out);
  kernel<<<count, dim3(count, count)>>>(out);
  cudaDeviceSynchronize();
  for (const char* name : names) {
    std::printf("%s", name);
    for (int second = 0; second < 4; ++second) {
      unsigned hash = 0;
      for (int i = 0; i < cases; ++i) hash = (hash ^ hash >> 15) * 16777619u + *out++;
      std::printf(" %08x", hash);
    }
    std::puts("");
  }
}
