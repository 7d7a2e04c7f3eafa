// Warps of 32 lanes: each half of a wavefront is one.
//
// These act on the lanes that are active. collectives.h has what waits for those of a mask.
#pragma once
#include <dcuforge/cuda/base.h>
#include <dcuforge/cuda/wavefront.h>

namespace dcuforge::layer {

DCUFORGE_DEVICE unsigned lane() { return wave_lane() & 31; }
DCUFORGE_DEVICE unsigned lanes_below() { return (1u << lane()) - 1; }
DCUFORGE_DEVICE unsigned lanes_up_to() { return (2u << lane()) - 1; }
DCUFORGE_DEVICE unsigned rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
DCUFORGE_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

// The lanes run in step, so only the order of their memory accesses needs keeping.
DCUFORGE_DEVICE void order_lanes() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Any type moves as 32-bit words.
template <class Value, class Move>
DCUFORGE_DEVICE Value moved_by_words(Value value, Move move) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(Value));
  for (int& word : words) word = move(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(Value));
  return value;
}

// The number that a lane of this warp has in the wavefront.
DCUFORGE_DEVICE unsigned in_own_warp(unsigned lane) { return (wave_lane() & 32) | lane; }

template <class Value>
DCUFORGE_DEVICE Value from_wave_lane(Value value, unsigned source) {
  return moved_by_words(value,
                        [=](int word) { return __builtin_amdgcn_ds_bpermute(source << 2, word); });
}

template <class Value>
DCUFORGE_DEVICE Value from_lane(Value value, unsigned source) {
  return from_wave_lane(value, in_own_warp(source));
}

}  // namespace dcuforge::layer
