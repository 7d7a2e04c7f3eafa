// Atomics of each type and scope, those that programs add themselves, and loads of plain vectors.
#include "numbers.h"

__device__ float atomicMax(float* address, float value) {
  return __int_as_float(atomicMax(reinterpret_cast<int*>(address), __float_as_int(value)));
}
__device__ size_t atomicAdd(size_t* address, size_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(address), value);
}

struct Totals {
  float4 four;
  float2 two;
  float largest, swapped;
  size_t size;
  long long least;
  unsigned long long bits;
  double sum;
  int difference, ordered, extreme;
  unsigned flags;
};
__device__ Totals totals;

__global__ void kernel(const unsigned* in, unsigned* out) {
  const unsigned a = in[threadIdx.x];
  atomicAdd(&totals.four, make_float4(1, a & 7, 2, 3));
  atomicAdd_block(&totals.two, make_float2(a & 3, 1));
  atomicAdd_system(&totals.two, make_float2(1, a & 15));
  atomicMax(&totals.largest, a), atomicAdd(&totals.size, a);
  atomicMin(&totals.least, int(a) * 5ll), atomicXor_system(&totals.bits, a * 0x10001ull);
  atomicAdd_system(&totals.sum, a), atomicSub_block(&totals.difference, a);
  atomicExch(&totals.swapped, 2.5f);
  __nv_atomic_fetch_add(&totals.ordered, int(a & 255), __NV_ATOMIC_ACQ_REL,
                        __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_max(&totals.extreme, int(a), __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_xor(&totals.flags, a, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_SYSTEM);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
  __syncthreads();
  OUT(0) = digest_of(totals.four.y, totals.four.w, totals.two.x, totals.two.y);
  OUT(1) = digest_of(totals.largest, totals.size, totals.least, totals.bits, totals.sum,
                     totals.difference, totals.swapped);
  OUT(2) =
      digest_of(__nv_atomic_load_n(&totals.ordered, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE),
                totals.extreme, totals.flags);

  unsigned expected = a & 1;
  OUT(3) = __nv_atomic_compare_exchange_n(&OUT(4), &expected, a, false, __NV_ATOMIC_RELAXED,
                                          __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE) +
           2 * expected;
  OUT(5) = digest_of(__ldg(reinterpret_cast<const uchar4*>(in) + threadIdx.x).z,
                     __ldg(reinterpret_cast<const double2*>(in) + threadIdx.x).y,
                     __ldcg(reinterpret_cast<const short2*>(in) + threadIdx.x).x,
                     __ldcv(reinterpret_cast<const ulonglong2*>(in) + threadIdx.x).y);
  __stcs(reinterpret_cast<uint2*>(&OUT(6)), make_uint2(a, ~a));
}
