// Warps, and what is safe where threads meet or wait.
#include <cuda_fp16.h>

#include "probe.h"

constexpr unsigned FULL = 0xffffffff;

#define SHUFFLES(value, operand, width)                                                            \
  SEE(__shfl_sync(FULL, value, operand, width)), SEE(__shfl_up_sync(FULL, value, operand, width)), \
      SEE(__shfl_down_sync(FULL, value, operand, width)),                                          \
      SEE(__shfl_xor_sync(FULL, value, operand, width))
#define REDUCTIONS(mask)                                                                         \
  __reduce_add_sync(mask, a) + 3 * __reduce_min_sync(mask, c) + 5 * __reduce_max_sync(mask, c) + \
      7u * __reduce_add_sync(mask, int(a)) + 11u * __reduce_min_sync(mask, int(c)) +             \
      13u * __reduce_max_sync(mask, int(c)) + 17 * __reduce_and_sync(mask, ~(1u << c % 32)) +    \
      19 * __reduce_or_sync(mask, 1u << c % 32) + 23 * __reduce_xor_sync(mask, c)

struct Settings {
  int warpSize;
  __device__ int twice() const { return 2 * warpSize; }
};

PROBE_IN(warp_functions, dim3(8, 4, 4), false) {
  SEE(warpSize), SEE(Settings{5}.twice()), SEE(Settings{5}.warpSize);
  SHUFFLES(thread, c, 32), SHUFFLES(thread, c, 16), SHUFFLES(thread, c, 4), SHUFFLES(thread, 1, 1),
      SHUFFLES(thread, 16, warpSize);
  SHUFFLES(la, 3, 32), SHUFFLES(x, 5, 8), SHUFFLES(dx, 17, 32), SEE(__shfl_sync(FULL, thread, -1)),
      SEE(__shfl_down_sync(FULL, short(a), 2));
  SEE(__shfl_xor_sync(FULL, threadIdx.x, 1)),
      SEE(__half_as_ushort(__shfl_up_sync(FULL, __ushort_as_half(ha), 1)));
  SEE(__ballot_sync(FULL, c & 1)), SEE(__any_sync(FULL, b == 7)), SEE(__all_sync(FULL, b & 1)),
      SEE(__uni_sync(FULL, (a | b) & 1));
  SEE(__match_any_sync(FULL, c & 3)), SEE(__match_any_sync(FULL, lc >> 61 << 40)),
      SEE(__match_any_sync(FULL, z));
  int is_same;
  SEE(__match_all_sync(FULL, b, &is_same)), SEE(is_same), SEE(__match_all_sync(FULL, dy, &is_same)),
      SEE(REDUCTIONS(FULL));

  const unsigned odd = __ballot_sync(FULL, c & 1), side = c & 1 ? odd : ~odd,
                 quarter = 0xffu << (rank & 24);
  SEE(REDUCTIONS(side)), SEE(REDUCTIONS(quarter)), SEE(__ballot_sync(quarter, c & 2)),
      SEE(__match_any_sync(side, a & 1));
  SEE(__all_sync(side, c & 1)), SEE(__match_all_sync(side, c & 1, &is_same)),
      SEE(c & 1 ? __activemask() : 0);
  SEE(c & 1 ? __shfl_sync(odd, a, __ffs(odd) - 1) : __shfl_sync(~odd, b, 31 - __clz(~odd)));
}

// The last warp has 16 lanes, and shares its wavefront with none.
PROBE_IN(partial_warp, dim3(80), false) {
  const unsigned members = __ballot_sync(FULL, 1);
  SEE(members), SEE(REDUCTIONS(members)), SEE(__syncthreads_count(c & 1)),
      SEE(__syncthreads_or(a == 3)), SEE(__syncthreads_and(b));
}

PROBE(warps_in_branches) {
  __shared__ unsigned exchanged[128];
  exchanged[rank] = a;
  __syncwarp();
  SEE(exchanged[rank ^ 31]);

  // The two warps of a wavefront take different sides.
  unsigned value;
  if (threadIdx.x / 32 % 2) {
    value = __shfl_down_sync(0xffffffff, a, 1);
  } else {
    value = __shfl_down_sync(0xffffffff, c, 2);
  }
  SEE(value);
  for (unsigned round = 0; round <= rank / 32; ++round)
    value += __shfl_xor_sync(0xffffffff, value, 1 << round);
  SEE(value);

  // Only a run can tell that this is the same for a whole warp.
  if (__any_sync(0xffffffff, c == 7)) {
    value = __ballot_sync(0xffffffff, a & 1);
  } else {
    value = __ballot_sync(0xffffffff, c & 1);
  }
  SEE(value);
  switch (__shfl_sync(0xffffffff, c, 3) % 3) {
    case 0:
      value = __ballot_sync(0xffffffff, a & 2);
      break;
    default:
      value = __ballot_sync(0xffffffff, c & 2);
  }
  SEE(value);
}

PROBE(threads_that_wait) {
  __shared__ unsigned lock, largest;
  __shared__ volatile unsigned flag;
  volatile unsigned* const total = block_words();
  if (threadIdx.x == 0) lock = largest = flag = 0;
  __syncthreads();

  // A lock that is given back in the round that took it.
  bool is_done = false;
  while (!is_done) {
    if (atomicCAS(&lock, 0, 1) == 0) {
      __threadfence_block();
      *total = *total + a;
      __threadfence_block();
      atomicExch(&lock, 0);
      is_done = true;
    }
  }

  // Some thread gets further in each round.
  unsigned seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(&largest, expected, max(expected, c));
  } while (seen != expected);

  // The other warp has done its part before the wait begins.
  if (threadIdx.x == 32) flag = 1;
  if (threadIdx.x == 0) {
    while (flag == 0) __nanosleep(20);
  }
  __syncthreads();
  SEE(*total), SEE(largest);
}
