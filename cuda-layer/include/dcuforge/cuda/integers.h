// CUDA's integer intrinsics, where HIP lacks them or gives another value or type.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

// The `offset`th set bit from `base`, upward or downward. All ones if there is none.
DCUFORGE_DEVICE unsigned nth_set_bit(unsigned mask, unsigned base, int offset) {
  if (base > 31) return ~0u;
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  unsigned ahead = offset > 0 ? mask >> base : __builtin_bitreverse32(mask << (31 - base));
  unsigned to_skip = (offset > 0 ? offset : 0u - offset) - 1, distance = 0;
  if (to_skip >= unsigned(__builtin_popcount(ahead))) return ~0u;
  for (unsigned width = 16; width > 0; width /= 2) {
    const unsigned below = __builtin_popcount(ahead & ((1u << width) - 1));
    if (below <= to_skip) to_skip -= below, ahead >>= width, distance += width;
  }
  return offset > 0 ? base + distance : base - distance;
}

// A word's part of `Bits` bits, extended as `Integer` is.
template <class Integer, int Bits>
DCUFORGE_DEVICE int part_of(unsigned word, int index) {
  return static_cast<Integer>(word << (32 - Bits * (index + 1))) >> (32 - Bits);
}

// Adds the products of two words' parts. Each side is signed or not as its type is.
template <int Bits, class Left, class Right>
DCUFORGE_DEVICE unsigned dot_product(Left left, Right right, unsigned total) {
#if defined(DCUFORGE_DEVICE_PASS) && __has_builtin(__builtin_amdgcn_sdot4) && \
    __has_builtin(__builtin_amdgcn_udot4)
  constexpr bool is_signed = std::is_signed<Left>::value,
                 is_mixed = is_signed != std::is_signed<Right>::value;
  if constexpr (Bits == 8 && !is_mixed) {
    return is_signed ? __builtin_amdgcn_sdot4(left, right, total, false)
                     : __builtin_amdgcn_udot4(left, right, total, false);
  }
#endif
  for (int index = 0; index < 32 / Bits; ++index) {
    total += unsigned(part_of<Left, Bits>(left, index)) * part_of<Right, Bits>(right, index);
  }
  return total;
}

// The two halves of `left`, with the bytes of `right` from `first_byte` on.
template <class Left, class Right>
DCUFORGE_DEVICE unsigned halves_by_bytes(Left left, Right right, unsigned total, int first_byte) {
  for (int index = 0; index < 2; ++index) {
    total += part_of<Left, 16>(left, index) * part_of<Right, 8>(right, first_byte + index);
  }
  return total;
}

}  // namespace dcuforge::layer

#define DCUFORGE_INTRINSIC DCUFORGE_WINS DCUFORGE_DEVICE

// HIP's are unsigned, so `__ffs(0) - 1` would not be negative.
DCUFORGE_INTRINSIC int __popc(unsigned x) { return __builtin_popcount(x); }
DCUFORGE_INTRINSIC int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
DCUFORGE_INTRINSIC int __ffs(int x) { return __builtin_ffs(x); }
DCUFORGE_INTRINSIC int __ffs(unsigned x) { return __builtin_ffs(x); }
DCUFORGE_INTRINSIC int __ffsll(long long x) { return __builtin_ffsll(x); }
DCUFORGE_INTRINSIC int __ffsll(unsigned long long x) { return __builtin_ffsll(x); }
// CUDA has one of each, which takes any integer. With two, these would be ambiguous.
template <class Integer, class = dcuforge::layer::If<std::is_integral<Integer>::value>>
DCUFORGE_INTRINSIC int __ffs(Integer x) {
  return __builtin_ffs(x);
}
template <class Integer, class = dcuforge::layer::If<std::is_integral<Integer>::value>>
DCUFORGE_INTRINSIC int __ffsll(Integer x) {
  return __builtin_ffsll(x);
}

DCUFORGE_INTRINSIC unsigned __fns(unsigned mask, unsigned base, int offset) {
  return dcuforge::layer::nth_set_bit(mask, base, offset);
}
DCUFORGE_INTRINSIC unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
DCUFORGE_INTRINSIC unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
DCUFORGE_INTRINSIC unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}
DCUFORGE_INTRINSIC unsigned __umul24(unsigned x, unsigned y) {
  return (x & 0xffffff) * (y & 0xffffff);
}
DCUFORGE_INTRINSIC int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
DCUFORGE_INTRINSIC int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
DCUFORGE_INTRINSIC unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
DCUFORGE_INTRINSIC unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
DCUFORGE_INTRINSIC unsigned __sad(int x, int y, unsigned z) {
  return z + (x > y ? unsigned(x) - y : unsigned(y) - x);
}
DCUFORGE_INTRINSIC unsigned __usad(unsigned x, unsigned y, unsigned z) {
  return z + (x > y ? x - y : y - x);
}

// HIP's goes through memory. This is one instruction, once each selector has a byte of its own.
DCUFORGE_INTRINSIC unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  const unsigned pairs = (selectors & 0x77) | (selectors & 0x7700) << 8;
  return __builtin_amdgcn_perm(y, x, (pairs | pairs << 4) & 0x07070707);
}

#define DCUFORGE_DOT_PRODUCTS(Integer, Bytes, Halves)                         \
  DCUFORGE_INTRINSIC Integer __dp4a(Integer x, Integer y, Integer total) {    \
    return dcuforge::layer::dot_product<8>(x, y, total);                      \
  }                                                                           \
  DCUFORGE_INTRINSIC Integer __dp2a_lo(Integer x, Integer y, Integer total) { \
    return dcuforge::layer::halves_by_bytes(x, y, total, 0);                  \
  }                                                                           \
  DCUFORGE_INTRINSIC Integer __dp2a_hi(Integer x, Integer y, Integer total) { \
    return dcuforge::layer::halves_by_bytes(x, y, total, 2);                  \
  }                                                                           \
  DCUFORGE_OF_VECTORS(__dp4a, Integer, Bytes, Bytes)                          \
  DCUFORGE_OF_VECTORS(__dp2a_lo, Integer, Halves, Bytes)                      \
  DCUFORGE_OF_VECTORS(__dp2a_hi, Integer, Halves, Bytes)
#define DCUFORGE_OF_VECTORS(name, Integer, Left, Right)                                       \
  DCUFORGE_INTRINSIC Integer name(Left x, Right y, Integer total) {                           \
    return name(dcuforge::layer::bit_cast<Integer>(x), dcuforge::layer::bit_cast<Integer>(y), \
                total);                                                                       \
  }
DCUFORGE_DOT_PRODUCTS(int, char4, short2)
DCUFORGE_DOT_PRODUCTS(unsigned, uchar4, ushort2)
#undef DCUFORGE_OF_VECTORS
#undef DCUFORGE_DOT_PRODUCTS
#undef DCUFORGE_INTRINSIC
