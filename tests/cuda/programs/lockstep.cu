// Lanes of a warp pass values through shared memory, with no __syncwarp. CUDA does not promise that
// this works. Each kernel here gives the answer of lanes in lockstep on the card, run after run.
// nvcc itself breaks others, such as `s[t] = v; x = s[t + 1];` and `if (!t) *s = v; x = *s;`.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int threads = 128;

// `s` is the warp's own part, with a margin on both sides.
#define KERNEL(name)                                                                            \
  __device__ __forceinline__ unsigned name##_of(unsigned*, int, unsigned, int, const unsigned*, \
                                                unsigned*);                                     \
  extern "C" __global__ void name(const unsigned* in, unsigned* out, int n) {                   \
    __shared__ unsigned all[threads * 4];                                                       \
    const int t = threadIdx.x;                                                                  \
    for (int i = 0; i < 4; ++i) all[i * threads + t] = in[i * threads + t] >> 8;                \
    __syncthreads();                                                                            \
    out[t] = name##_of(all + t / 32 * 128 + 32, t % 32, in[t], n, in + t, out + threads + t);   \
    __syncthreads();                                                                            \
    for (int i = 0; i < 4; ++i) out[(2 + i) * threads + t] = all[i * threads + t];              \
  }                                                                                             \
  __device__ __forceinline__ unsigned name##_of(unsigned* s, int lane, unsigned v, int n,       \
                                                const unsigned* in, unsigned* out)

KERNEL(others_then_leader) {
  if (lane != 0) s[lane] = v;
  if (lane == 0) *out = s[n] + s[31];
  return 0;
}
KERNEL(read_then_overwritten) {
  if (lane < 16) *out = s[31 - lane];
  if (lane >= 16) s[lane] = v;
  return 0;
}
KERNEL(both_sides_write) {
  if (v & 1)
    s[lane] = in[128];
  else
    s[lane] = v / n;
  const unsigned got = s[lane ^ 1];
  if (v & 1) *out = got;
  return got;
}
KERNEL(between_bounds_checks) {
  unsigned value = 0;
  if (lane < n) value = in[128];
  s[lane] = value;
  const unsigned got = s[31 - lane];
  if (lane < n) *out = got;
  return got;
}
KERNEL(shift_down) {
  const unsigned next = s[lane + 1];
  s[lane] = v;
  return next;
}
KERNEL(overlapping_stores) {
  s[lane] = 0;
  s[lane + 16] = v;
  return 0;
}
KERNEL(cleared_then_set) {
  unsigned value = 0;
  if (lane == 0) value = in[128];
  s[lane] = 0;
  if (lane == 0) s[5] = value;
  return 0;
}
KERNEL(transpose) {
  for (int i = 0; i < 2; ++i) s[lane * 2 + i] = v >> i;
  return s[lane] + 3 * s[lane + 32];
}
KERNEL(volatile_scan) {
  volatile unsigned* w = s;
  w[lane] = v;
  for (int d = 1; d < 32; d *= 2) {
    if (lane >= d) v += w[lane - d];
    if (lane >= d) w[lane] = v;
  }
  return w[31];
}
KERNEL(volatile_broadcast) {
  volatile unsigned* w = s;
  if (lane == 0) w[0] = v;
  const unsigned got = w[0];
  if (lane == 0) *out = got;
  return got;
}
KERNEL(volatile_global) {
  volatile unsigned* w = out - lane;
  if (lane == 0) w[0] = v;
  const unsigned got = w[0];
  if (lane == 0) s[0] = got;
  return got;
}
KERNEL(strided_fill) {
  for (int i = lane; i < n * 7; i += 32) s[i] = v + i;
  return s[lane + 3] + s[0];
}
KERNEL(uneven_loop) {
  for (int i = 0; i < (v & 7); ++i) s[lane] += in[i];
  return s[lane ^ 1];
}
KERNEL(search_with_break) {
  for (int i = 0; i < n; ++i)
    if (in[i] % 3 == 0) {
      s[lane] = i;
      break;
    }
  return s[31 - lane];
}
KERNEL(counter) {
  if (lane == 0) s[0] = 0;
  if (v & 1) atomicAdd(s, v >> 8);
  if (lane == 0) *out = s[0];
  return 0;
}
KERNEL(pooled) {
  for (int i = 0; i < 3; ++i) {
    if (lane % 4 == 0) s[lane / 4] = 0;
    atomicAdd(s + lane / 4, v >> i);
    if (lane % 4 == 0) atomicAdd(out, s[lane / 4]);
  }
  return 0;
}
KERNEL(by_switch) {
  switch (lane % 3) {
    case 0:
      s[lane] = v;
      break;
    case 1:
      s[lane] = in[128];
      break;
  }
  const unsigned got = s[31 - lane];
  if (lane % 3 == 0) *out = got;
  return got;
}

KERNEL(pooled_by_match) {
  const int first = __ffs(__match_any_sync(~0u, v % 5)) - 1;
  for (int i = 0; i < n; ++i) {
    if (lane == first) s[first] = 0;
    atomicAdd(s + first, in[i] >> 8);
    if (lane == first) *out += s[first];
  }
  return 0;
}
KERNEL(greatest_wins) {
  if (lane < 4) s[lane] = 0;
  atomicMax(s + v % 4, v);
  if (lane < 4) *out = s[lane];
  return 0;
}
KERNEL(queue) {
  if (lane == 0) s[40] = 0;
  const unsigned ayes = __ballot_sync(~0u, v & 1);
  if (v & 1) s[__popc(ayes << (31 - lane)) - 1] = v, atomicAdd(s + 40, 1);
  if (lane < s[40]) *out = s[lane];
  return 0;
}
KERNEL(with_continue) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) {
    const unsigned value = in[i];
    if (i == 2) continue;
    if (value & 1) s[lane] = value;
    sum += s[lane ^ i];
    if (value & 1) *out += sum;
  }
  return sum;
}
KERNEL(tree_of_unknown_depth) {
  for (int d = 1 << (n - 3); d > 0; d /= 2) {
    if (lane < d) s[lane] += s[lane + d];
  }
  return lane ? 0 : s[0];
}
KERNEL(butterfly) {
  for (int d = 1; d < 32; d *= 2) {
    const unsigned other = s[lane ^ d];
    if (lane & d)
      s[lane] = other - s[lane];
    else
      s[lane] += other;
  }
  return 0;
}
KERNEL(odd_even_sort) {
  volatile unsigned* w = s;
  for (int i = 0; i < 32; ++i) {
    if (lane % 2 == i % 2 && lane < 31 && w[lane] > w[lane + 1]) {
      const unsigned greater = w[lane];
      w[lane] = w[lane + 1];
      w[lane + 1] = greater;
    }
  }
  return w[lane];
}
KERNEL(tagged_histogram) {
  volatile unsigned* bin = s + v % 8;
  unsigned tagged;
  do {
    tagged = ((*bin & 0xffffff) + 1) | lane << 27;
    *bin = tagged;
  } while (*bin != tagged);
  __syncwarp();
  if (lane < 8) s[lane] &= 0xffffff;
  return 0;
}
KERNEL(each_in_turn) {
  volatile unsigned* w = s;
  for (int i = 0; i < 32; ++i) {
    if (lane == i) w[v % 4] = w[v % 4] * 3 + v;
  }
  return w[0];
}
KERNEL(three_in_turn) {
  if (lane % 3 == 2) s[lane / 3] = v;
  if (lane % 3 == 0) atomicAdd(s + lane / 3, v);
  if (lane % 3 == 1) atomicXor(s + lane / 3, v);
  if (lane % 3 == 2) *out = s[lane / 3];
  return 0;
}
KERNEL(nested_leaders) {
  if (lane < 20) {
    if (lane % 4 == 0) s[lane / 4] = 0;
    if (v & 2) atomicOr(s + lane / 4, v);
    if (lane % 4 == 0) *out = s[lane / 4];
  }
  return 0;
}

struct Pool {
  unsigned* sum;
  bool leads;
  __device__ void clear() {
    if (leads) *sum = 0;
  }
  __device__ void add(unsigned value) { atomicAdd(sum, value); }
  __device__ void flush(unsigned* to) {
    if (leads) *to += *sum;
  }
};
KERNEL(pooled_by_members) {
  Pool pool{s + lane / 8, lane % 8 == 0};
  for (int i = 0; i < 2; ++i) {
    pool.clear();
    pool.add(v >> i);
    pool.flush(out);
  }
  return 0;
}
KERNEL(pooled_by_lambdas) {
  const auto as_leader = [&](auto work) {
    if (lane == n) work();
  };
  as_leader([&] { s[3] = 0; });
  atomicAdd(s + 3, v);
  as_leader([&] { *out = s[3]; });
  return 0;
}

__device__ __noinline__ void pool_apart(unsigned* sum, bool leads, unsigned value, unsigned* to) {
  if (leads) *sum = 0;
  atomicAdd(sum, value);
  if (leads) *to = *sum;
}
KERNEL(pooled_in_a_call) {
  pool_apart(s + lane / 2, lane % 2, v, out);
  return 0;
}
KERNEL(pooled_in_global_memory) {
  unsigned* sum = out - __shfl_sync(~0u, lane, lane, 32) % 4;
  if (lane % 4 == 0) *sum = 1;
  atomicAdd(sum, v);
  if (lane % 4 == 0) s[lane] = *sum;
  return 0;
}
KERNEL(counted_in_global_memory) {
  unsigned* sum = out - lane % 4;
  if (lane % 4 == 0) *sum = 1;
  atomicAdd(sum, v);
  if (lane % 4 == 0) s[lane] = *sum;
  return 0;
}
KERNEL(cleared_between_leaders) {
  if (lane == 0) *out = in[128];
  s[lane] = 0;
  if (lane == 0) s[n] = v;
  return 0;
}
KERNEL(overwritten_by_others) {
  if (lane < 16) s[lane] = v;
  if (lane >= 16) s[(lane + n) % 16] = v;
  return 0;
}

int main() {
  unsigned *in, *out, state = 906;
  cudaMallocManaged(&in, threads * 4 * sizeof *in);
  cudaMallocManaged(&out, threads * 6 * sizeof *out);
  for (int i = 0; i < threads * 4; ++i)
    state = state * 1664525u + 1013904223u, in[i] = state ^ (state >> 15);
  const auto run = [&](const char* name, void (*kernel)(const unsigned*, unsigned*, int)) {
    for (int i = 0; i < threads * 6; ++i) out[i] = 0;
    kernel<<<1, threads>>>(in, out, 7);
    cudaDeviceSynchronize();
    unsigned hash = 0;
    for (int i = 0; i < threads * 6; ++i) hash = (hash ^ hash >> 15) * 16777619u + out[i];
    std::printf("%s %08x\n", name, hash);
  };
#define RUN(name) run(#name, name)
  RUN(others_then_leader);
  RUN(read_then_overwritten);
  RUN(both_sides_write);
  RUN(between_bounds_checks);
  RUN(shift_down);
  RUN(overlapping_stores);
  RUN(cleared_then_set);
  RUN(transpose);
  RUN(volatile_scan);
  RUN(volatile_broadcast);
  RUN(volatile_global);
  RUN(strided_fill);
  RUN(uneven_loop);
  RUN(search_with_break);
  RUN(counter);
  RUN(pooled);
  RUN(by_switch);
  RUN(pooled_by_match);
  RUN(greatest_wins);
  RUN(queue);
  RUN(with_continue);
  RUN(tree_of_unknown_depth);
  RUN(butterfly);
  RUN(odd_even_sort);
  RUN(tagged_histogram);
  RUN(each_in_turn);
  RUN(three_in_turn);
  RUN(nested_leaders);
  RUN(pooled_by_members);
  RUN(pooled_by_lambdas);
  RUN(pooled_in_a_call);
  RUN(pooled_in_global_memory);
  RUN(counted_in_global_memory);
  RUN(cleared_between_leaders);
  RUN(overwritten_by_others);
}
