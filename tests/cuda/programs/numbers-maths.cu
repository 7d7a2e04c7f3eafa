// The types and the special values of mathematical functions, and their values to a few digits.
#include <algorithm>

#include "numbers.h"
using namespace std;

template <class Float>
__host__ __device__ unsigned roughly(Float value) {
  return digest_of(rint(value * 64.0) + 0, sizeof value);
}

__host__ __device__ void compute(unsigned thread, unsigned* slots) {
  const unsigned a = thread * 0x9e3779b1, b = a * a + 77;
  const int i = b;
  const size_t size = a;
  slots[0] =
      digest_of(min(a, b), max(a, i), min(size, size_t(b)), max(long(i), size),
                min((unsigned char)a, b), max(short(a), i), min(float(i), 0.5), max(float(i), NAN));
  const float x = (thread + 0.37f) / 130;
  float sine, cosine;
  sincospi(x * 9, &sine, &cosine);
  slots[1] = digest_of(roughly(rsqrt(x)), roughly(rsqrtf(x)), roughly(rsqrt(double(x))),
                       roughly(rcbrt(-x)), roughly(sinpi(x * 7)), roughly(cospi(x * 7.0)),
                       roughly(sine), roughly(cosine));
  slots[2] =
      digest_of(roughly(erfinv(2 * x - 1)), roughly(erfcinv(2.0 * x)), roughly(erfcxf(x * 90 - 1)),
                roughly(normcdf(x * 4 - 2)), roughly(normcdfinv(x)), roughly(erfcinv(x * 1e-200)));
}

__global__ void kernel(const unsigned* in, unsigned* out) {
  compute(threadIdx.x, &OUT(0));
  const unsigned edges[] = {0,          0x80000000, 1,          0x807fffff, 0x3effffff,
                            0xbe800000, 0xc0200000, 0x4b000001, 0x5f000000, 0xff7fffff,
                            0x7f800000, 0xff800000, 0x7fc00000};
  const float x = float_from(threadIdx.x < 13 ? edges[threadIdx.x] : in[threadIdx.x]);
  OUT(3) = digest_of(ilogbf(x), ilogb(double(x)), logbf(x), round(x), round(double(x)),
                     scalblnf(x, -(1l << 40)), scalbln(double(x), 1l << 40), nearbyintf(x));
  OUT(4) = x == x ? digest_of(lrintf(x), llrint(double(x)), llroundf(x), lround(double(x))) : 0;
  const float large = float_from((threadIdx.x + 120) << 23), sides[] = {3 * large, 0, -4 * large};
  const double wide_sides[] = {3e200, threadIdx.x * 1e199};
  OUT(5) = digest_of(roughly(normf(3, sides) / large), roughly(rnormf(3, sides) * double(large)),
                     roughly(norm(2, wide_sides) / 1e200), roughly(norm3df(1, 2, threadIdx.x)));
  const float mild = (threadIdx.x + 0.37f) / 16;
  OUT(6) =
      digest_of(__fdividef(mild, 3e38f), __fdividef(-mild, 4), isnan(__powf(-mild, in[0] % 2 + 2)),
                roughly(__powf(mild, 1.5f)), roughly(exp10(mild / 8)), roughly(pow(mild, 2) + 0.0));
  OUT(7) = digest_of(roughly(j0(mild)), roughly(y1(mild)), roughly(jn(3, mild)),
                     roughly(log(jn(25, double(mild)))), roughly(cyl_bessel_i0(mild / 4)));
}
const bool printed = print_from_host(compute);
