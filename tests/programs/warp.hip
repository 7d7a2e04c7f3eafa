// What CUDA documents for a warp, with WARP as the source would spell its size: 32, or warpSize.
#include "check.h"

#ifndef EVERYONE
#define EVERYONE 0xffffffff
#endif

constexpr auto everyone = EVERYONE;
constexpr int W = WARP;
using Bits = std::conditional_t<W == 32, unsigned, unsigned long long>;

int first_of(int thread, int width = W) { return thread / width * width; }
int sum(int from, int to) { return (from + to) * (to - from + 1) / 2; }
Bits votes(int thread, bool (*predicate)(int)) {
  Bits bits = 0;
  for (int lane = 0; lane < W; lane++) bits |= Bits(predicate(first_of(thread) + lane)) << lane;
  return bits;
}

KERNEL(reduction) {
  float total = threadIdx.x;
  for (int offset = W / 2; offset > 0; offset /= 2)
    total += __shfl_down_sync(everyone, total, offset);
  if (threadIdx.x % W == 0) out[threadIdx.x] = total;
}

KERNEL(butterfly) {
  double total = threadIdx.x * 4294967297.0;
  for (int flipped = W / 2; flipped > 0; flipped /= 2)
    total += __shfl_xor_sync(everyone, total, flipped);
  out[threadIdx.x] = total;
}

KERNEL(scan) {
  int total = threadIdx.x;
  for (int offset = 1; offset < W; offset *= 2) {
    const int before = __shfl_up_sync(everyone, total, offset);
    if (threadIdx.x % W >= offset) total += before;
  }
  out[threadIdx.x] = total;
}

KERNEL(edges) {
  out[threadIdx.x] = __shfl_up_sync(everyone, threadIdx.x + 0, 1) * 1000 +
                     __shfl_down_sync(everyone, threadIdx.x + 0, 1);
}
KERNEL(broadcast) { out[threadIdx.x] = __shfl_sync(everyone, int(threadIdx.x), 3); }
KERNEL(broadcast_in_eights) { out[threadIdx.x] = __shfl_sync(everyone, int(threadIdx.x), 10, 8); }
KERNEL(ballot) { out[threadIdx.x] = Bits(__ballot_sync(everyone, threadIdx.x % 7 == 0)); }
KERNEL(masked_ballot) {
  out[threadIdx.x] = threadIdx.x % W < 4 ? Bits(__ballot_sync(threadIdx.x & 2 ? 12u : 3u, 1)) : 0;
}
KERNEL(any_and_all) {
  out[threadIdx.x] =
      2 * !!__any_sync(everyone, threadIdx.x == 40) + !!__all_sync(everyone, threadIdx.x != 70);
}

KERNEL(active) {
  if (threadIdx.x % 3 == 0) out[threadIdx.x] = Bits(__activemask());
}

KERNEL(through_shared_memory) {
  __shared__ int slots[threads];
  slots[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[threadIdx.x] = slots[threadIdx.x ^ 1];
}

KERNEL(set_by_the_sender) {
  __shared__ int counts[threads];
  int first;
  counts[threadIdx.x] = threadIdx.x;
  if (threadIdx.x % W == 0) first = atomicAdd(&counts[threadIdx.x], 1);
  // With a 64-bit mask the call would be to HIP 6.2's own function, which gets this wrong.
  out[threadIdx.x] = __shfl_sync(0xffffffff, first, 0) + threadIdx.x % W;
}

int main() {
  CHECK(set_by_the_sender, t);
  CHECK(reduction, t % W ? 0 : sum(t, t + W - 1));
  CHECK(butterfly, sum(first_of(t), first_of(t) + W - 1) * 4294967297ll);
  CHECK(scan, sum(first_of(t), t));
  CHECK(edges, (t % W == 0 ? t : t - 1) * 1000 + (t % W == W - 1 ? t : t + 1));
  CHECK(broadcast, first_of(t) + 3);
  CHECK(broadcast_in_eights, first_of(t, 8) + 2);
  CHECK(ballot, votes(t, [](int thread) { return thread % 7 == 0; }));
  CHECK(masked_ballot, t % W < 2 ? 3 : t % W < 4 ? 12 : 0);
  CHECK(any_and_all, 2 * (first_of(t) == first_of(40)) + (first_of(t) != first_of(70)));
  CHECK(active, t % 3 ? 0 : votes(t, [](int thread) { return thread % 3 == 0; }));
  CHECK(through_shared_memory, t ^ 1);
}
