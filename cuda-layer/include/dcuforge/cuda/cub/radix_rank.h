// CUB's ranking of a block's keys by one digit. Keys with the same digit keep their order.
#pragma once
#include <dcuforge/cuda/cub/block_scan.h>

namespace DCUFORGE_CUB {

namespace details {

// Each of `Owners` threads or warps counts its keys by digit. A scan of the counts, in the order
// of digits and then of owners, says where each owner's keys of a digit begin.
template <class Counter, int Owners, int RadixBits, bool IsDescending, int X, int Y, int Z>
class DigitCounts {
 protected:
  using Team = Block<X, Y, Z>;
  using Scan = BlockScan<int, X, BLOCK_SCAN_WARP_SCANS, Y, Z>;
  static constexpr int digits = 1 << RadixBits;
  static constexpr int per_thread = (digits * Owners - 1) / Team::threads + 1;

 public:
  static constexpr int BINS_TRACKED_PER_THREAD = (digits - 1) / Team::threads + 1;
  struct TempStorage {
    typename Scan::TempStorage for_scan;
    Counter counters[per_thread * Team::threads];
  };
  __device__ DigitCounts() : room(private_room<TempStorage>()) {}
  __device__ DigitCounts(TempStorage& room) : room(room) {}

 protected:
  TempStorage& room;

  __device__ Counter& counter(int digit, int owner) {
    return room.counters[(IsDescending ? digits - 1 - digit : digit) * Owners + owner];
  }

  // With a counter for each thread and digit, a thread clears its own.
  __device__ void clear() {
#pragma unroll
    for (int at = 0; at < per_thread; ++at) room.counters[at * Team::threads + Team::rank()] = 0;
  }

  __device__ void scan() {
    Team::sync();
    Counter* own = room.counters + Team::rank() * per_thread;
    int counts[per_thread];
#pragma unroll
    for (int at = 0; at < per_thread; ++at) counts[at] = own[at];
    Scan(room.for_scan).ExclusiveSum(counts, counts);
#pragma unroll
    for (int at = 0; at < per_thread; ++at) own[at] = counts[at];
    Team::sync();
  }

  __device__ void tell_beginnings() {}
  __device__ void tell_beginnings(int (&beginnings)[BINS_TRACKED_PER_THREAD]) {
#pragma unroll
    for (int bin = 0; bin < BINS_TRACKED_PER_THREAD; ++bin) {
      const int digit = Team::rank() * BINS_TRACKED_PER_THREAD + bin;
      if (digit < digits) beginnings[bin] = counter(digit, 0);
    }
  }
};

}  // namespace details

// For keys in the blocked arrangement.
template <int X, int RadixBits, bool IsDescending, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1, int = 0>
class BlockRadixRank
    : public details::DigitCounts<unsigned short, X * Y * Z, RadixBits, IsDescending, X, Y, Z> {
  using Team = details::Block<X, Y, Z>;

 public:
  using BlockRadixRank::DigitCounts::DigitCounts;

  template <class Key, int Items, class Extractor, class... Beginnings>
  __device__ void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor,
                           Beginnings&... beginnings) {
    static_assert(Team::threads * Items <= 0xffff, "a tile has at most 65535 keys");
    unsigned short* counters[Items];
    this->clear();
#pragma unroll
    for (int item = 0; item < Items; ++item) {
      counters[item] = &this->counter(extractor.Digit(keys[item]), Team::rank());
      ranks[item] = (*counters[item])++;
    }
    this->scan();
#pragma unroll
    for (int item = 0; item < Items; ++item) ranks[item] += *counters[item];
    this->tell_beginnings(beginnings...);
  }
};

// For keys in the warp-striped arrangement.
template <int X, int RadixBits, bool IsDescending, BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS,
          int Y = 1, int Z = 1, int = 0>
class BlockRadixRankMatch : public details::DigitCounts<int, details::Block<X, Y, Z>::warps,
                                                        RadixBits, IsDescending, X, Y, Z> {
  using Team = details::Block<X, Y, Z>;
  using Warp = typename Team::Warp;

  __device__ static unsigned lanes_with(unsigned digit) {
    unsigned lanes = Warp::mask();
#pragma unroll
    for (int bit = 0; bit < RadixBits; ++bit) {
      const bool is_set = digit >> bit & 1;
      const unsigned set = dcuforge::layer::voted(Warp::mask(), is_set);
      lanes &= is_set ? set : ~set;
    }
    // The block's last warp may lack lanes.
    return Team::threads % 32 ? lanes & dcuforge::layer::voted(Warp::mask(), true) : lanes;
  }

 public:
  using BlockRadixRankMatch::DigitCounts::DigitCounts;

  template <class Key, int Items, class Extractor, class... Beginnings>
  __device__ void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor,
                           Beginnings&... beginnings) {
    int* counters[Items];
    this->clear();
    Team::sync();
#pragma unroll
    for (int item = 0; item < Items; ++item) {
      const unsigned digit = extractor.Digit(keys[item]), peers = lanes_with(digit);
      const int peers_before = __builtin_popcount(peers & dcuforge::layer::lanes_below());
      counters[item] = &this->counter(digit, Team::warp());
      ranks[item] = *counters[item] + peers_before;
      Warp::sync();
      if (peers_before == 0) *counters[item] = ranks[item] + __builtin_popcount(peers);
      Warp::sync();
    }
    this->scan();
#pragma unroll
    for (int item = 0; item < Items; ++item) ranks[item] += *counters[item];
    this->tell_beginnings(beginnings...);
  }
};

}  // namespace DCUFORGE_CUB
