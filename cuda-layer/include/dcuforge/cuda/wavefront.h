// A lane's place in its wavefront, and which of the lanes are active.
#pragma once
#include <dcuforge/compiler.h>

namespace dcuforge::layer {

constexpr unsigned all_lanes = 0xffffffff;

DCUFORGE_DEVICE unsigned wave_lane() {
  const unsigned place =
      __builtin_amdgcn_mbcnt_hi(all_lanes, __builtin_amdgcn_mbcnt_lo(all_lanes, 0));
  __builtin_assume(place < 64);
  return place;
}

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

// Older compilers would take the answer of an earlier, equal vote or shuffle, which other lanes
// made.
DCUFORGE_DEVICE int as_new(int word) {
#ifdef DCUFORGE_DEVICE_PASS
  asm volatile("" : "+v"(word));
#endif
  return word;
}
DCUFORGE_DEVICE unsigned long long active_wave_lanes() { return wave_ballot(as_new(1)); }
DCUFORGE_DEVICE unsigned active_lanes() { return own_half(active_wave_lanes()); }

}  // namespace dcuforge::layer
