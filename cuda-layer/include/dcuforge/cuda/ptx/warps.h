// PTX's instructions that move matrices between a warp's lanes and shared memory.
#pragma once
#include <dcuforge/cuda/matrices.h>
#include <dcuforge/cuda/ptx/memory.h>

namespace dcuforge::ptx {

// Each matrix is 8 x 8, of 16-bit elements. A lane has two neighbours in the row `lane / 4`.
DCUFORGE_DEVICE unsigned transposed(unsigned pair) {
  meet(Collective::aligned);
  const unsigned column = lane() / 4, first_row = lane() % 4 * 2, shift = column % 2 * 16;
  const unsigned low = from_lane(pair, first_row * 4 + column / 2),
                 high = from_lane(pair, (first_row + 1) * 4 + column / 2);
  return (low >> shift & 0xffff) | high >> shift << 16;
}

// Lanes 8 * matrix to 8 * matrix + 7 have the addresses of that matrix's rows.
DCUFORGE_DEVICE char* place_in_matrix(const char* row, int matrix) {
  const unsigned offset = __cvta_generic_to_shared(row);
  return in_shared(from_lane(offset, matrix * 8 + lane() / 4) + lane() % 4 * 4);
}

DCUFORGE_DEVICE unsigned load_matrix(const char* row, int matrix, bool transposes) {
  sync_lanes(all_lanes, Collective::aligned);
  const unsigned pair = load<unsigned>(place_in_matrix(row, matrix));
  return transposes ? transposed(pair) : pair;
}

DCUFORGE_DEVICE void store_matrix(char* row, int matrix, bool transposes, unsigned pair) {
  meet(Collective::aligned);
  store(place_in_matrix(row, matrix), transposes ? transposed(pair) : pair);
  order_lanes();
}

template <int LeftFraction, int RightFraction>
struct OfByteFloats {
  __device__ float operator()(unsigned left, unsigned right, float total) const {
    for (int shift = 0; shift < 32; shift += 8) {
      total = fused(from_fp8<LeftFraction>(left >> shift), from_fp8<RightFraction>(right >> shift),
                    total);
    }
    return total;
  }
};

}  // namespace dcuforge::ptx
