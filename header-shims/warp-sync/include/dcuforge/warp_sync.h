// CUDA's warp intrinsics, on a warp of DCUFORGE_LANES lanes.
//
// With 32, a 64-lane wavefront acts as two of CUDA's warps. With 64, a warp is the whole wavefront,
// as code that loops over warpSize expects. No one width is right for both kinds of code.
//
// Each function takes its mask by a conversion, or is a template,
// so HIP's or the project's own wins over it.
#pragma once
// Where the CUDA layer makes warps of 32 lanes, it has these itself.
#if (defined(__HIPCC__) || defined(__CUDACC__)) && !(defined(DCUFORGE_WARP) && DCUFORGE_WARP == 32)
// The CUDA route has read it already, in HIP's view.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

// Only the sending lane need have set a shuffle's value.
#if __has_attribute(maybe_undef)
#define DCUFORGE_MAYBE_UNSET __attribute__((maybe_undef))
#else
#define DCUFORGE_MAYBE_UNSET
#endif

namespace dcuforge {

#if DCUFORGE_LANES == 32
using lane_bits = unsigned;
#elif DCUFORGE_LANES == 64
using lane_bits = unsigned long long;
#else
#error "DCUFORGE_LANES must be 32 or 64"
#endif

__device__ inline int lanes() { return warpSize < DCUFORGE_LANES ? warpSize : DCUFORGE_LANES; }
__device__ inline int within_warp(int width) { return width < lanes() ? width : lanes(); }

struct Mask {
  lane_bits bits;
  // CUDA's 0xffffffff means every lane, however many there are.
  __device__ Mask(unsigned long long mask)
      : bits(mask == 0xffffffffull ? ~lane_bits(0) : lane_bits(mask)) {}
};

__device__ inline lane_bits ballot(Mask mask, int predicate) {
  const unsigned first_lane = __lane_id() & ~(lanes() - 1);
  return lane_bits(__ballot(predicate) >> first_lane) & mask.bits;
}

// Any type moves as 32-bit words.
template <class T, class MoveWord>
__device__ inline T shuffle(T value, MoveWord move) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words) word = move(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

}  // namespace dcuforge

template <class T>
__device__ inline T __shfl_sync(dcuforge::Mask, DCUFORGE_MAYBE_UNSET T value, int lane,
                                int width = DCUFORGE_LANES) {
  width = dcuforge::within_warp(width);
  return dcuforge::shuffle(value,
                           [=](int word) { return __shfl(word, lane & (width - 1), width); });
}

template <class T>
__device__ inline T __shfl_up_sync(dcuforge::Mask, DCUFORGE_MAYBE_UNSET T value, unsigned delta,
                                   int width = DCUFORGE_LANES) {
  return dcuforge::shuffle(
      value, [=](int word) { return __shfl_up(word, delta, dcuforge::within_warp(width)); });
}

template <class T>
__device__ inline T __shfl_down_sync(dcuforge::Mask, DCUFORGE_MAYBE_UNSET T value, unsigned delta,
                                     int width = DCUFORGE_LANES) {
  return dcuforge::shuffle(
      value, [=](int word) { return __shfl_down(word, delta, dcuforge::within_warp(width)); });
}

template <class T>
__device__ inline T __shfl_xor_sync(dcuforge::Mask, DCUFORGE_MAYBE_UNSET T value, int flipped,
                                    int width = DCUFORGE_LANES) {
  flipped &= dcuforge::lanes() - 1;
  return dcuforge::shuffle(
      value, [=](int word) { return __shfl_xor(word, flipped, dcuforge::within_warp(width)); });
}

template <class = void>
__device__ inline dcuforge::lane_bits __ballot_sync(dcuforge::Mask mask, int predicate) {
  return dcuforge::ballot(mask, predicate);
}

template <class = void>
__device__ inline int __any_sync(dcuforge::Mask mask, int predicate) {
  return dcuforge::ballot(mask, predicate) != 0;
}

template <class = void>
__device__ inline int __all_sync(dcuforge::Mask mask, int predicate) {
  return dcuforge::ballot(mask, !predicate) == 0;
}

template <class = void>
__device__ inline dcuforge::lane_bits __activemask() {
  return dcuforge::ballot(~0ull, 1);
}

// A wavefront runs in step, so only the order of memory accesses needs keeping.
template <class = void>
__device__ inline void __syncwarp(dcuforge::Mask = ~0ull) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif
