// The other shims that compute something.
#include "check.h"

#include <c10/util/Half.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

KERNEL(torch_half_shuffles) {
  const c10::Half mine(float(threadIdx.x));
  const float up = __shfl_up(mine, 1), across = __shfl_xor(mine, 2), first = __shfl(mine, 0, 32);
  out[threadIdx.x] = int(up) * 1000000 + int(across) * 1000 + int(first);
}

KERNEL(tile_reduction) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  const int mine = threadIdx.x;
  out[threadIdx.x] =
      cg::reduce(tile, mine, cg::plus<int>()) * 1000 + cg::reduce(tile, mine, cg::less<int>());
}

KERNEL(signed_dot) { out[threadIdx.x] = __dp4a(int(0xff020380), int(0x05000100 + threadIdx.x), 7); }
KERNEL(unsigned_dot) { out[threadIdx.x] = __dp4a(0xff020380u, 0x05000100u + threadIdx.x, 7u); }

KERNEL(half_extremes) {
  const __half2 a = __floats2half2_rn(threadIdx.x, NAN), b = __floats2half2_rn(50, 9);
  const __half2 most = __hmax2(a, b), least = __hmin2(a, b);
  out[threadIdx.x] =
      int(__low2float(most)) * 10000 + int(__low2float(least)) * 100 + int(__high2float(most));
}

KERNEL(half_tanh) {
  const __half2 result = h2tanh(__floats2half2_rn(threadIdx.x % 2, -20));
  out[threadIdx.x] = int(__low2float(result) * 100) * 10 + int(__high2float(result));
}

// 257 and 259 lie halfway between two bfloat16 values, and go to the even one.
KERNEL(bfloat_rounding) {
  const nv_bfloat162 pair = __floats2bfloat162_rn(257, 259 + threadIdx.x / threads);
  out[threadIdx.x] = int(__bfloat162float(pair.x)) * 1000 + int(__bfloat162float(pair.y));
}

int main() {
  CHECK(torch_half_shuffles, (t % 64 ? t - 1 : t) * 1000000 + (t ^ 2) * 1000 + t / 32 * 32);
  CHECK(tile_reduction, (t / 32 * 1024 + 496) * 1000 + t / 32 * 32);
  CHECK(signed_dot, 7 - 5 + 3 - 128 * t);
  CHECK(unsigned_dot, 7 + 255 * 5 + 3 + 128 * t);
  CHECK(half_extremes, std::max(t, 50) * 10000 + std::min(t, 50) * 100 + 9);
  CHECK(half_tanh, t % 2 * 760 - 1);
  CHECK(bfloat_rounding, 256 * 1000 + 260);
}
