// Warps of 32 lanes: each half of a wavefront is one.
//
// All active lanes of a wavefront run an instruction together.
// So a mask is needed only to say whose values count.
#pragma once
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

// From HIP 7 on, HIP's own warpSize is no constant. Only the HIP route keeps the GPU's macros.
#if DCUFORGE_GFX_FAMILY >= 10 || defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr unsigned wavefront_lanes = 32;
#else
constexpr unsigned wavefront_lanes = 64;
#endif
constexpr unsigned all_lanes = 0xffffffff;

DCUFORGE_DEVICE unsigned wave_lane() {
  const unsigned place =
      __builtin_amdgcn_mbcnt_hi(all_lanes, __builtin_amdgcn_mbcnt_lo(all_lanes, 0));
  __builtin_assume(place < 64);
  return place;
}
DCUFORGE_DEVICE unsigned lane() { return wave_lane() & 31; }
DCUFORGE_DEVICE unsigned lanes_below() { return (1u << lane()) - 1; }
DCUFORGE_DEVICE unsigned lanes_up_to() { return (2u << lane()) - 1; }
DCUFORGE_DEVICE unsigned rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
DCUFORGE_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

// The active lanes of the wavefront in which it holds.
DCUFORGE_DEVICE unsigned long long wave_ballot(bool holds) {
  constexpr int is_not_equal = 33;
  return __builtin_amdgcn_uicmp(holds, 0, is_not_equal);
}

// This warp's part of a mask for the wavefront.
// The count stops at 32, and takes one instruction less than the lane.
DCUFORGE_DEVICE unsigned own_half(unsigned long long bits) {
  return bits >> (__builtin_amdgcn_mbcnt_lo(all_lanes, 0) & 32);
}
DCUFORGE_DEVICE unsigned ballot(bool holds) { return own_half(wave_ballot(holds)); }

DCUFORGE_DEVICE unsigned active_lanes() {
  int one = 1;
#ifdef DCUFORGE_DEVICE_PASS
  // Older compilers would take the answer of an earlier, equal vote, from before the branch.
  asm volatile("" : "+v"(one));
#endif
  return ballot(one);
}

// The lanes run in step, so only the order of their memory accesses needs keeping.
DCUFORGE_DEVICE void sync_lanes() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Any type moves as 32-bit words.
template <class Value>
DCUFORGE_DEVICE Value from_wave_lane(Value value, unsigned source) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(Value));
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(source << 2, word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(Value));
  return value;
}

template <class Value>
DCUFORGE_DEVICE Value from_lane(Value value, unsigned source) {
  return from_wave_lane(value, (wave_lane() & 32) | source);
}

enum class Shuffle { up, down, bfly, idx };

struct Source {
  unsigned wave_lane;
  bool is_in_range;
};

// As PTX defines `shfl`: `bounds` has the last lane in bits 0 to 4,
// and the mask of the segment in bits 8 to 12.
DCUFORGE_DEVICE Source source_of(Shuffle way, unsigned operand, unsigned bounds) {
  const int own = wave_lane(), step = operand & 31, segment = (bounds >> 8 & 31) | 32;
  const int first = own & segment, last = first | (bounds & 31 & ~segment);
  const bool has_whole_segment = ((bounds | segment) & 31) == 31;
  int source = own;
  bool is_in_range = false;
  switch (way) {
    case Shuffle::up:
      source = own - step, is_in_range = source >= last;
      break;
    case Shuffle::down:
      source = own + step, is_in_range = source <= last;
      break;
    case Shuffle::bfly:
      source = own ^ step, is_in_range = (has_whole_segment && !(step & segment)) || source <= last;
      break;
    case Shuffle::idx:
      source = first | (step & ~segment), is_in_range = has_whole_segment || source <= last;
      break;
  }
  return {unsigned(is_in_range ? source : own), is_in_range};
}

template <class Value>
DCUFORGE_DEVICE Value shuffled(Shuffle way, Value value, unsigned operand, int width = 32) {
  const unsigned bounds = unsigned(32 - width) << 8 | (way == Shuffle::up ? 0 : 31);
  return from_wave_lane(value, source_of(way, operand, bounds).wave_lane);
}

// The active lanes of the wavefront whose value has the same bits.
// Each round settles one of the values.
template <class Value>
DCUFORGE_DEVICE unsigned long long wave_lanes_matching(Value value) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(Value));
  unsigned long long matching = 0;
  for (unsigned long long pending = wave_ballot(1); pending;) {
    bool is_same = true;
    for (int word : words)
      is_same &= word == __builtin_amdgcn_readlane(word, __builtin_ctzll(pending));
    const unsigned long long same = wave_ballot(is_same);
    matching = is_same ? same : matching;
    pending &= ~same;
  }
  return matching;
}

template <class Value>
DCUFORGE_DEVICE unsigned lanes_matching(unsigned mask, Value value) {
  return own_half(wave_lanes_matching(value)) & mask;
}

template <class Value>
DCUFORGE_DEVICE bool all_match(unsigned mask, Value value) {
  return lanes_matching(mask, value) == (active_lanes() & mask);
}

// `combine` must not care for the order.
template <class Value, class Combine>
DCUFORGE_DEVICE Value reduced(unsigned mask, Value value, Combine combine) {
  unsigned members = mask & active_lanes();
  if (wave_ballot(members != all_lanes) == 0) {
    for (unsigned distance = 16; distance > 0; distance /= 2)
      value = combine(value, shuffled(Shuffle::bfly, value, distance));
    return value;
  }
  Value total = from_lane(value, __builtin_ctz(members));
  while (members &= members - 1) total = combine(total, from_lane(value, __builtin_ctz(members)));
  return total;
}

}  // namespace dcuforge::layer
