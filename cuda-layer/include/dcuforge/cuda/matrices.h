// A warp's matrix product, on ordinary arithmetic,
// with the operands spread over the lanes as tensor cores have them.
//
// The lanes form 8 groups of 4. Each has a row of every 8 of A, a column of every 8 of B,
// and that row of the result.
// A group's lanes share out the row or column by words, and the result by pairs of columns.
#pragma once
#include <dcuforge/cuda/arithmetic.h>
#include <dcuforge/cuda/integers.h>
#include <dcuforge/cuda/collectives.h>

namespace dcuforge::layer {

// How two words of operands add to a sum. The products of 16-bit floats are exact in a float.
// gfx906's dot product of halves flushes subnormals, so only integers get its dot products.
template <class Small>
struct OfSmallFloats {
  __device__ float operator()(unsigned left, unsigned right, float total) const {
    for (int shift = 0; shift < 32; shift += 16) {
      total = fused(widened(bit_cast<Small, unsigned short>(left >> shift)),
                    widened(bit_cast<Small, unsigned short>(right >> shift)), total);
    }
    return total;
  }
};

struct OfTensorFloats {
  __device__ float operator()(unsigned left, unsigned right, float total) const {
    return fused(bit_cast<float>(left & ~0x1fffu), bit_cast<float>(right & ~0x1fffu), total);
  }
};

struct OfDoubles {
  __device__ double operator()(unsigned long long left, unsigned long long right,
                               double total) const {
    return fused(bit_cast<double>(left), bit_cast<double>(right), total);
  }
};

template <int Bits, class Left, class Right>
struct OfIntegers {
  __device__ int operator()(unsigned left, unsigned right, int total) const {
    return dot_product<Bits, Left, Right>(left, right, total);
  }
};

// `left` is indexed by [step][row], `right` by [column][step], and `sums` by [column][row][2].
// Rows and columns count blocks of 8 here, and a step is 4 words.
template <int Rows, int Columns, int Steps, class Operand, class Sum, class Dot>
DCUFORGE_DEVICE void multiply_matrices(Sum* sums, const Operand* left, const Operand* right,
                                       Dot dot, bool saturates = false) {
  dcuforge_uses_matrices();
  meet(Collective::aligned);
  const unsigned own_group = lane() & 28, first_column_group = (lane() & 3) * 8;
  constexpr bool is_integer = std::is_integral<Sum>::value;
  Sum added[Rows * Columns * 2];
  for (int at = 0; at < Rows * Columns * 2; ++at) added[at] = is_integer ? 0 : sums[at];
#pragma unroll
  for (int step = 0; step < Steps; ++step) {
    for (unsigned member = 0; member < 4; ++member) {
      Operand of_rows[Rows];
      for (int row = 0; row < Rows; ++row)
        of_rows[row] = from_lane(left[step * Rows + row], own_group + member);
#pragma unroll
      for (int at = 0; at < Columns * 2; ++at) {
        const int column = at / 2, second = at % 2;
        const Operand of_column =
            from_lane(right[column * Steps + step], first_column_group + second * 4 + member);
        for (int row = 0; row < Rows; ++row) {
          Sum& total = added[(column * Rows + row) * 2 + second];
          total = dot(of_rows[row], of_column, total);
        }
      }
    }
  }
  for (int at = 0; at < Rows * Columns * 2; ++at) {
    if constexpr (is_integer) {
      const long long total = static_cast<long long>(sums[at]) + added[at];
      sums[at] = saturates ? clamped<int>(total) : static_cast<int>(total);
    } else {
      sums[at] = added[at];
    }
  }
}

// To the 10 bits of a tensor float's fraction, with ties away from zero.
DCUFORGE_DEVICE float to_tensor_float(float value) {
  return are_finite(value) ? bit_cast<float>((bits_of(value) + 0x1000) & ~0x1fffu)
                           : bit_cast<float>(bits_of(value) & ~0x1fffu);
}

}  // namespace dcuforge::layer
