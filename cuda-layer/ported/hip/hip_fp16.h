// HIP's halves, with CUDA's functions. HIP 5 ignores the rounding mode in most of its conversions.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#ifndef DCUFORGE_GPU_COMPILER
#include_next <hip/hip_fp16.h>
#else

// In HIP 5 a pair's x and y are integers, so `float(pair.x)` would give its bits.
// So HIP's pair gets another name, unless it was read already or the source counts on those.
#if !defined(DCUFORGE_KEEPS_HIPS_HALF) && !defined(HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H)
#define DCUFORGE_MENDS_THE_PAIR
#endif

// clang-format off
#include <dcuforge/hip_view/enter.h>
#ifdef DCUFORGE_MENDS_THE_PAIR
#define __half2 hip__half2
#define half2 hip_half2
#endif
#include_next <hip/hip_fp16.h>
#undef half2
#undef __half2
#include <dcuforge/hip_view/leave.h>
// clang-format on

#include <dcuforge/cuda/operators.h>

#ifdef DCUFORGE_MENDS_THE_PAIR
namespace dcuforge::layer {

struct PairOfHalves {
  union {
    struct {
      __half x, y;
    };
    _Float16_2 data;
  };

  PairOfHalves() = default;
  DCUFORGE_ANYWHERE PairOfHalves(const hip__half2& pair) : data(pair.data) {}
  DCUFORGE_ANYWHERE operator hip__half2() const { return data; }
  DCUFORGE_ANYWHERE operator __half2_raw() const { return bit_cast<__half2_raw>(data); }
};

using MendedPair = std::conditional_t<std::is_same<decltype(hip__half2::x), __half>::value,
                                      hip__half2, PairOfHalves>;

}  // namespace dcuforge::layer

struct __half2 : dcuforge::layer::MendedPair {
  __half2() = default;
  DCUFORGE_ANYWHERE __half2(const hip__half2& pair) : dcuforge::layer::MendedPair(pair) {}
  DCUFORGE_ANYWHERE __half2(const __half& low, const __half& high)
      : __half2(hip__half2(low, high)) {}
  DCUFORGE_ANYWHERE __half2(const __half2_raw& raw) : __half2(hip__half2(raw)) {}
  DCUFORGE_ANYWHERE __half2(_Float16_2 both) : __half2(hip__half2(both)) {}
};
#ifndef HIP_NO_HALF
using half2 = __half2;
#endif

#if DCUFORGE_WARP == 64
// HIP's return its own pair, which would make a call with both kinds ambiguous.
#define DCUFORGE_SHUFFLE(name, Operand)                                               \
  DCUFORGE_DEVICE __half2 name(__half2 pair, Operand operand, int width = warpSize) { \
    return name(hip__half2(pair.data), operand, width);                               \
  }
DCUFORGE_SHUFFLE(__shfl, int)
DCUFORGE_SHUFFLE(__shfl_up, unsigned)
DCUFORGE_SHUFFLE(__shfl_down, unsigned)
DCUFORGE_SHUFFLE(__shfl_xor, int)
#undef DCUFORGE_SHUFFLE
#endif

#elif !defined(DCUFORGE_KEEPS_HIPS_HALF)
static_assert(std::is_same<decltype(__half2::x), __half>::value,
              "cannot keep CUDA's meaning: the members of this HIP's __half2 are integers. "
              "Include <hip/hip_fp16.h> before HIP's other headers.");
#endif

#include <dcuforge/cuda/half_functions.h>

#ifndef __HIP_NO_HALF_OPERATORS__
// HIP's hold for a NaN, or if they do for one half of a pair.
DCUFORGE_COMPARING_OPERATOR(__half, <=, __hle)
DCUFORGE_COMPARING_OPERATOR(__half, >=, __hge)
DCUFORGE_OPERATORS(__half2, 2, __hb, __float2half2_rn(1))
#endif
#endif
