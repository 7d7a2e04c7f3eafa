// CUB's sorts, ranks, histograms and decoding of runs, in a block.
#include "checksums.h"
#include <cub/cub.cuh>
#include <cuda/std/tuple>
#include <cuda_fp16.h>
using namespace cub;

struct Pair {
  short major;
  float minor;
};
struct Fields {
  __device__ cuda::std::tuple<short&, float&> operator()(Pair& pair) const {
    return {pair.major, pair.minor};
  }
};

template <int X, int Y>
__global__ void __launch_bounds__(X* Y) radix() {
  int keys[3], values[3];
  fill(keys), fill(values, 1000);
  BlockRadixSort<int, X, 3, int, 4, true, BLOCK_SCAN_WARP_SCANS, cudaSharedMemBankSizeFourByte, Y>()
      .SortDescendingBlockedToStriped(keys, values, 25, 32);
  see(0, keys), see(1, values);
}

__global__ void other_keys() {
  // The zeros are equal, and so keep their order.
  __half halves[2];
  Pair pairs[2];
  for (int item = 0; item < 2; ++item) {
    const unsigned word = mixed(threadIdx.x * 2 + item);
    const float number = (word & 256 ? -0.5f : 0.5f) * (word % 5);
    halves[item] = __float2half(number), pairs[item] = {short(int(word % 7) - 3), number};
  }
  BlockRadixSort<__half, 48, 2, NullType, 5>().Sort(halves);
  BlockRadixSort<Pair, 48, 2, NullType, 5>().SortDescending(pairs, Fields());
  for (int item = 0; item < 2; ++item) {
    see(0, __half_as_ushort(halves[item]), item);
    see(1, pairs[item].major, item), see(2, __float_as_uint(pairs[item].minor), item);
  }
}

template <class Rank, int Digits>
__global__ void rank() {
  __shared__ typename Rank::TempStorage room;
  constexpr int bins = Rank::BINS_TRACKED_PER_THREAD;
  unsigned keys[3];
  int ranks[3], beginnings[bins];
  fill(keys);
  Rank(room).RankKeys(keys, ranks, BFEDigitExtractor<unsigned>(3, Log2<Digits>::VALUE), beginnings);
  see(0, ranks);
  for (int bin = 0; bin < bins; ++bin)
    if (threadIdx.x * bins + bin < Digits) see(1, beginnings[bin], bin);
}

struct ByTens {
  __device__ bool operator()(unsigned left, unsigned right) const { return left / 10 < right / 10; }
};

__global__ void merge() {
  unsigned keys[3], values[3];
  fill(keys, 300), fill(values);
  BlockMergeSort<unsigned, 32, 3, unsigned, 4>().StableSort(keys, values, ByTens(), 301, 999u);
  for (int item = 0; item < 3; ++item)
    if (rank_in_block() * 3 + item < 301) see(0, keys[item], item), see(1, values[item], item);

  using Sort = WarpMergeSort<unsigned, 3, 8>;
  __shared__ Sort::TempStorage rooms[16];
  fill(keys, 300);
  Sort(rooms[rank_in_block() / 8]).StableSort(keys, ByTens());
  see(2, keys);
}

__global__ void count() {
  __shared__ unsigned short sorted[150];
  __shared__ unsigned added[150];
  unsigned char samples[4];
  fill(samples, 150);
  BlockHistogram<unsigned char, 100, 4, 150, BLOCK_HISTO_ATOMIC>().Histogram(samples, added);
  BlockHistogram<unsigned char, 100, 4, 150>().Histogram(samples, sorted);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 150; bin += 100) see(0, added[bin]), see(1, sorted[bin]);

  unsigned values[2], lengths[2], total, items[3], places[3];
  fill(values), fill(lengths, 5);
  for (unsigned& length : lengths) ++length;
  using Decode = BlockRunLengthDecode<unsigned, 100, 2, 3>;
  __shared__ Decode::TempStorage room;
  Decode(room, values, lengths, total).RunLengthDecode(items, places, 77);
  see(2, total), see(3, items), see(4, places);
}

int main() {
  print_checksums("radix", radix<20, 5>, dim3(20, 5));
  print_checksums("radix", radix<1024, 1>, 1024);
  print_checksums("keys", other_keys, 48);
  print_checksums("rank", rank<BlockRadixRank<48, 6, true>, 64>, 48);
  print_checksums("match", rank<BlockRadixRankMatch<96, 5, true>, 32>, 96);
  print_checksums("merge", merge, dim3(32, 4));
  print_checksums("count", count, 100);
}
