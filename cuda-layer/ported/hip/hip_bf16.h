// HIP's bfloat16, with CUDA's names and functions.
// An older HIP's has no conversions, and its header links only once. There the type is ours.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/conversions.h>

namespace c10 {
struct BFloat16;
}

namespace dcuforge::layer {

// On CUDA torch's type has a constructor for this. Before C++17, a cast would be ambiguous.
template <class Type>
using IfTorchs = If<std::is_same<Type, c10::BFloat16>::value && __cplusplus >= 201703>;

}  // namespace dcuforge::layer

#define DCUFORGE_TO_TORCHS                                       \
  template <class Type, class = dcuforge::layer::IfTorchs<Type>> \
  DCUFORGE_ANYWHERE operator Type() const {                      \
    return Type(__x, Type::from_bits());                         \
  }

// The usable type came with the header for 8-bit floats, which builds on it.
#if __has_include(<hip/amd_detail/amd_hip_fp8.h>) || \
    defined(_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_)
// Only a member can convert implicitly. So ours goes in before the default constructor, which is
// the one place where empty brackets follow the type's name.
#ifdef __clang__
#define __hip_bfloat16(...) \
  DCUFORGE_BEFORE_CONSTRUCTOR##__VA_OPT__(_WITH_ARGUMENTS) __hip_bfloat16(__VA_ARGS__)
#define DCUFORGE_BEFORE_CONSTRUCTOR_WITH_ARGUMENTS
// The first declaration uses up the constructor's specifiers.
#define DCUFORGE_BEFORE_CONSTRUCTOR \
  void dcuforge_unused();           \
  DCUFORGE_TO_TORCHS DCUFORGE_ANYWHERE
#endif
// clang-format off
#include <dcuforge/hip_view/enter.h>
#include_next <hip/hip_bf16.h>
#include <dcuforge/hip_view/leave.h>
// clang-format on
#undef __hip_bfloat16
static_assert(std::is_convertible<float, __hip_bfloat16>::value,
              "cannot keep CUDA's meaning: this HIP's bfloat16 has no conversions");

#else
#define DCUFORGE_OWN_BFLOAT16
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_
// clang-format off
#include <dcuforge/hip_view/enter.h>
#include <hip/hip_vector_types.h>
#include <dcuforge/hip_view/leave.h>
// clang-format on

#define DCUFORGE_ONE __hip_bfloat16
#define DCUFORGE_TWO __hip_bfloat162
#define DCUFORGE_ONE_RAW __hip_bfloat16_raw
#define DCUFORGE_TWO_RAW __hip_bfloat162_raw
#define DCUFORGE_NUMBER dcuforge::layer::Bfloat
#define DCUFORGE_CONVERTS
#define DCUFORGE_OWN_MEMBERS                                                            \
  DCUFORGE_TO_TORCHS                                                                    \
  __hip_bfloat16(unsigned short) DCUFORGE_UNAVAILABLE(                                  \
      "releases of HIP read this as bits or as a number: call __ushort_as_bfloat16 or " \
      "__ushort2bfloat16_rn");                                                          \
  union {                                                                               \
    unsigned short __x, data;                                                           \
  };
#include <dcuforge/cuda/small_types.inc>
#endif

using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
using __nv_bfloat16_raw = __hip_bfloat16_raw;
using __nv_bfloat162_raw = __hip_bfloat162_raw;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

// Only clang lets our functions stand beside HIP's.
#if defined(DCUFORGE_GPU_COMPILER) || defined(DCUFORGE_OWN_BFLOAT16)
#include <dcuforge/cuda/bfloat16_functions.h>
#endif
