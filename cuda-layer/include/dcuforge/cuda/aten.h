// ATen's helpers for warps, with 32 lanes, for the source's own uses. ATen's kernels keep theirs.
#pragma once
#include <dcuforge/cuda/lanes.h>

#define DCUFORGE_SHUFFLE(name, way)                                                         \
  template <class Value>                                                                    \
  DCUFORGE_DEVICE Value dcuforge_##name(Value value, unsigned operand, int width = 32,      \
                                        unsigned = 0) {                                     \
    return dcuforge::layer::shuffled(dcuforge::layer::Shuffle::way, value, operand, width); \
  }
DCUFORGE_SHUFFLE(WARP_SHFL, idx)
DCUFORGE_SHUFFLE(WARP_SHFL_UP, up)
DCUFORGE_SHUFFLE(WARP_SHFL_DOWN, down)
DCUFORGE_SHUFFLE(WARP_SHFL_XOR, bfly)
#undef DCUFORGE_SHUFFLE

DCUFORGE_DEVICE unsigned dcuforge_ACTIVE_MASK() { return dcuforge::layer::active_lanes(); }
DCUFORGE_DEVICE void dcuforge_WARP_SYNC(unsigned = 0) { dcuforge::layer::sync_lanes(); }
DCUFORGE_DEVICE unsigned dcuforge_WARP_BALLOT(int holds,
                                              unsigned mask = dcuforge::layer::all_lanes) {
  return dcuforge::layer::ballot(holds) & mask;
}

// Stands for at::native::cuda_utils. As there, the first lane or thread has the result.
namespace dcuforge::cuda_utils {

constexpr int kCUDABlockReduceNumThreads = 512, kCUDABlockReduceMaxThreads = 1024;
struct Block1D;
struct Block2D;

template <class Value>
struct Adding {
  __device__ Value combine(Value left, Value right) const { return left + right; }
  __device__ Value warp_shfl_down(Value value, int distance) const {
    return dcuforge_WARP_SHFL_DOWN(value, distance);
  }
};

template <class Value>
struct KeepingLargest : Adding<Value> {
  __device__ Value combine(Value left, Value right) const {
    return left != left || left > right ? left : right;
  }
};

template <class Value, class Operation>
DCUFORGE_DEVICE Value WarpReduce(Value value, const Operation& operation) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = operation.combine(value, operation.warp_shfl_down(value, distance));
  return value;
}

// The last parameter says how ATen is to number the threads.
// Their order in the block suits each of its choices.
template <class Value, class Operation, class = void>
DCUFORGE_DEVICE Value BlockReduce(Value value, const Operation& operation, const Value& identity,
                                  Value* shared) {
  const unsigned rank = layer::rank_in_block(), warps = (layer::threads_in_block() + 31) / 32;
  value = WarpReduce(value, operation);
  __syncthreads();
  if (layer::lane() == 0) shared[rank / 32] = value;
  __syncthreads();
  value = rank < warps ? shared[rank] : identity;
  return rank < 32 ? WarpReduce(value, operation) : value;
}

template <class Value>
DCUFORGE_DEVICE Value WarpReduceSum(Value value) {
  return WarpReduce(value, Adding<Value>());
}
template <class Value>
DCUFORGE_DEVICE Value WarpReduceMax(Value value) {
  return WarpReduce(value, KeepingLargest<Value>());
}
template <class Value, class = void>
DCUFORGE_DEVICE Value BlockReduceSum(Value value, Value* shared) {
  return BlockReduce(value, Adding<Value>(), Value(0), shared);
}
template <class Value, class = void>
DCUFORGE_DEVICE Value BlockReduceMax(Value value, Value* shared) {
  return BlockReduce(value, KeepingLargest<Value>(), std::numeric_limits<Value>::lowest(), shared);
}

}  // namespace dcuforge::cuda_utils
