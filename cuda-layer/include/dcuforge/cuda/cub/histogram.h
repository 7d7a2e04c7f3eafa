// CUB's BlockHistogram.
#pragma once
#include <dcuforge/cuda/cub/teams.h>

namespace DCUFORGE_CUB {

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class Sample, int X, int Items, int Bins,
          BlockHistogramAlgorithm Algorithm = BLOCK_HISTO_SORT, int Y = 1, int Z = 1, int = 0>
class BlockHistogram {
  using Block = details::Block<X, Y, Z>;
  static constexpr bool is_atomic = Algorithm == BLOCK_HISTO_ATOMIC;

 public:
  struct TempStorage : std::conditional_t<is_atomic, NullType, details::Cells<unsigned, Bins>> {};
  __device__ BlockHistogram() : room(details::private_room<TempStorage>()) {}
  __device__ BlockHistogram(TempStorage& room) : room(room) {}

  template <class Counter>
  __device__ void InitHistogram(Counter* histogram) {
    for (int bin = Block::rank(); bin < Bins; bin += Block::threads) histogram[bin] = 0;
  }

  template <class Counter>
  __device__ void Histogram(const Sample (&samples)[Items], Counter* histogram) {
    InitHistogram(histogram);
    Block::sync();
    Composite(samples, histogram);
  }

  template <class Counter>
  __device__ void Composite(const Sample (&samples)[Items], Counter* histogram) {
    if constexpr (is_atomic) {
      count(samples, histogram);
    } else {
      // What sorting gives a program is counters of any type, each with one thread that adds to it.
      InitHistogram(&room[0]);
      Block::sync();
      count(samples, &room[0]);
      Block::sync();
      for (int bin = Block::rank(); bin < Bins; bin += Block::threads) histogram[bin] += room[bin];
    }
  }

 private:
  TempStorage& room;

  template <class Counter>
  __device__ static void count(const Sample (&samples)[Items], Counter* histogram) {
#pragma unroll
    for (int item = 0; item < Items; ++item)
      atomicAdd(histogram + static_cast<unsigned>(samples[item]), Counter(1));
  }
};

}  // namespace DCUFORGE_CUB
