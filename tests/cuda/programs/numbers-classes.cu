// The conversions and operators of halves and bfloat16, on the device and on the host.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "numbers.h"

template <class One, class Two, class Raw, class Other>
__host__ __device__ void use(unsigned thread, unsigned* slots) {
  Digest widened, made, computed, paired;
#pragma unroll 1
  for (unsigned step = 0; step < 8; ++step) {
    const unsigned random = (thread * 8 + step) * 0x9e3779b1;
    const One p =
        Raw{static_cast<unsigned short>(thread * 512 + (step < 4 ? step * 128 : random >> 23))};
    const One q = Raw{static_cast<unsigned short>(random >> 16)};
    const float x = p;
    const double wide = p;
    widened(x, wide, bool(p), float(Other(p)));
    if (x == x) {
      const int whole = p;
      widened(whole, unsigned(p), short(p), (unsigned short)p, (signed char)p, (unsigned char)p,
              char(p), long(p), (long long)p, (unsigned long long)p);
    }

    One assigned;
    assigned = int(random) >> step * 3;
    volatile One shared;
    shared = Raw(q);
    One copied;
    copied = shared;
    made(float(assigned), float(copied), float(One(float_from(random))),
         float(One(wide * 1.0004883)), float(One(random)), float(One(short(random))),
         float(One(random * 12345ull)), float(One(step < 3)));

    One changed = p;
    ++changed, changed *= q;
    computed(float(p + q), float(p - q), float(p * q), float(p / q), float(-p), p < q, p >= q,
             p != q, float(changed));
    computed(float(__hmax(p, q)), float(__hmin(p, -p)), float(__hmax_nan(p, q)), float(__habs(p)),
             __hisinf(p), __hisnan(q));

    const Two pair = {p, q}, other = {1.5f, -2};
    const Two result = pair * other;
    paired(float(result.x), float(result.y), pair == pair, pair < other, sizeof(Two), alignof(Two));
  }
  slots[0] = widened.value, slots[1] = made.value, slots[2] = computed.value,
  slots[3] = paired.value;
}

__host__ __device__ void compute(unsigned thread, unsigned* slots) {
  use<half, half2, __half_raw, nv_bfloat16>(thread, slots);
  use<nv_bfloat16, nv_bfloat162, __nv_bfloat16_raw, half>(thread, slots + 4);
}

__global__ void kernel(const unsigned*, unsigned* out) { compute(threadIdx.x, &OUT(0)); }
const bool printed = print_from_host(compute);
