// Stands for cuda_bf16.h.
// HIP 5's type has no conversions and no operators, and its header links only once.
// The source's own uses of these names get the prefix, so HIP's header may be read as well.
#pragma once
#pragma GCC system_header
#include <hip/hip_vector_types.h>

#include <dcuforge/cuda/conversions.h>
#ifdef __HIPCC__
#include <hip/hip_fp16.h>
#endif

struct alignas(2) dcuforge__nv_bfloat16_raw {
  unsigned short x;
};
struct alignas(4) dcuforge__nv_bfloat162_raw {
  unsigned short x, y;
};

// CUDA code reads these as integers, and integers as these.
struct alignas(2) __attribute__((may_alias)) dcuforge__nv_bfloat16 {
  dcuforge__nv_bfloat16() = default;
  DCUFORGE_ANYWHERE constexpr dcuforge__nv_bfloat16(const dcuforge__nv_bfloat16_raw& raw)
      : __x(raw.x) {}
  DCUFORGE_ANYWHERE dcuforge__nv_bfloat16(float value)
      : __x(dcuforge::layer::nearest<dcuforge::layer::Bfloat>(value).bits) {}
  template <class Number, class = dcuforge::layer::If<std::is_arithmetic<Number>::value>>
  DCUFORGE_ANYWHERE dcuforge__nv_bfloat16(Number value)
      : __x(dcuforge::layer::converted<dcuforge::layer::Bfloat>(value).bits) {}

  DCUFORGE_ANYWHERE operator dcuforge__nv_bfloat16_raw() const { return {__x}; }
  DCUFORGE_ANYWHERE operator float() const {
    return dcuforge::layer::widened(dcuforge::layer::Bfloat{__x});
  }

 protected:
  unsigned short __x;
};

struct alignas(4) __attribute__((may_alias)) dcuforge__nv_bfloat162 {
  dcuforge__nv_bfloat16 x, y;

  dcuforge__nv_bfloat162() = default;
  DCUFORGE_ANYWHERE constexpr dcuforge__nv_bfloat162(const dcuforge__nv_bfloat16& low,
                                                     const dcuforge__nv_bfloat16& high)
      : x(low), y(high) {}
  DCUFORGE_ANYWHERE dcuforge__nv_bfloat162(const dcuforge__nv_bfloat162_raw& raw)
      : dcuforge__nv_bfloat162(dcuforge::layer::bit_cast<dcuforge__nv_bfloat162>(raw)) {}
  DCUFORGE_ANYWHERE operator dcuforge__nv_bfloat162_raw() const {
    return dcuforge::layer::bit_cast<dcuforge__nv_bfloat162_raw>(*this);
  }
};

#define DCUFORGE_ONE dcuforge__nv_bfloat16
#define DCUFORGE_TWO dcuforge__nv_bfloat162
#define DCUFORGE_NUMBER dcuforge::layer::Bfloat
#define DCUFORGE_NAMED(left, right) dcuforge##left##bfloat16##right
#define DCUFORGE_NAMED2(left, right) dcuforge##left##bfloat162##right
#define DCUFORGE_DOUBLED dcuforge__bfloat162bfloat162
#include <dcuforge/cuda/small_floats.inc>

#ifndef CUDART_INF_BF16
#define CUDART_INF_BF16 dcuforge__ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 dcuforge__ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 dcuforge__ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 dcuforge__ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 dcuforge__ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 dcuforge__ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 dcuforge__ushort_as_bfloat16(0x3f80)
#endif

#if defined(__HIPCC__) && !defined(__CUDA_NO_BFLOAT16_OPERATORS__)
#include <dcuforge/cuda/operators.h>
DCUFORGE_OPERATORS(dcuforge__nv_bfloat16, , __h, dcuforge__nv_bfloat16(1))
DCUFORGE_OPERATORS(dcuforge__nv_bfloat162, 2, __hb, dcuforge__float2bfloat162_rn(1))
#endif
