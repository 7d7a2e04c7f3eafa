// <cuda/std/bit>
#pragma once
#include <dcuforge/cuda/std/utilities.h>

namespace cuda::std {

template <class To, class From>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

#define DCUFORGE_OF_BITS(Result, name, ...)                          \
  template <class Bits, int Width = 8 * sizeof(Bits)>                \
  DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Result name(Bits bits) { \
    return __VA_ARGS__;                                              \
  }
DCUFORGE_OF_BITS(int, popcount, __builtin_popcountll(bits))
DCUFORGE_OF_BITS(int, bit_width, bits ? 64 - __builtin_clzll(bits) : 0)
DCUFORGE_OF_BITS(int, countl_zero, Width - std::bit_width(bits))
DCUFORGE_OF_BITS(int, countr_zero, bits ? __builtin_ctzll(bits) : Width)
DCUFORGE_OF_BITS(int, countl_one, std::countl_zero(Bits(~bits)))
DCUFORGE_OF_BITS(int, countr_one, std::countr_zero(Bits(~bits)))
DCUFORGE_OF_BITS(bool, has_single_bit, std::popcount(bits) == 1)
DCUFORGE_OF_BITS(Bits, bit_floor, bits ? Bits(1) << (std::bit_width(bits) - 1) : 0)
DCUFORGE_OF_BITS(Bits, bit_ceil, bits > 1 ? Bits(1) << std::bit_width(Bits(bits - 1)) : 1)
DCUFORGE_OF_BITS(Bits, byteswap, __builtin_bswap64(bits) >> (64 - Width))
#undef DCUFORGE_OF_BITS

template <class Bits, unsigned Width = 8 * sizeof(Bits)>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Bits rotl(Bits bits, int count) {
  return bits << (count & (Width - 1)) | bits >> ((0u - count) & (Width - 1));
}
template <class Bits>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Bits rotr(Bits bits, int count) {
  return std::rotl(bits, 0u - count);
}

}  // namespace cuda::std
