// CUB's BlockRadixSort. It is stable in both directions.
#pragma once
#include <tuple>

#include <dcuforge/cuda/cub/exchanges.h>
#include <dcuforge/cuda/cub/radix_rank.h>
#include <dcuforge/cuda/cub/traits.h>

namespace DCUFORGE_CUB {

namespace details {

// Bits that are in the numbers' order. The two zeros are equal.
template <class Number>
DCUFORGE_DEVICE auto ordered_bits(const Number& number) {
  constexpr bool is_hips = std::is_same<Number, dcuforge::layer::HipsBfloat16>::value;
  using Known = Traits<std::conditional_t<is_hips, __nv_bfloat16, Number>>;
  static_assert(Known::CATEGORY != NOT_A_NUMBER, "a key that is no number needs a decomposer");
  auto bits = dcuforge::layer::bit_cast<typename Known::UnsignedBits>(number);
  if (Known::CATEGORY == FLOATING_POINT && bits == Known::HIGH_BIT) bits = 0;
  return Known::TwiddleIn(bits);
}

// These give a key's bits from `first` on, as far as a word holds them.
template <class Key>
struct BitsOfNumber {
  static constexpr int width = 8 * sizeof(Key);
  __device__ unsigned operator()(Key& key, int first) {
    return first < width ? ordered_bits(key) >> first : 0;
  }
};

// A decomposer gives a tuple of the key's numbers, the most significant first.
template <class Key, class Decomposer>
struct BitsOfFields {
  using Fields = decltype(dcuforge::layer::some<Decomposer>()(dcuforge::layer::some<Key>()));
  static constexpr int count = std::tuple_size<Fields>::value;

  template <int Count>
  DCUFORGE_ANYWHERE static constexpr int width_of_first() {
    if constexpr (Count == 0) {
      return 0;
    } else {
      return 8 * sizeof(std::tuple_element_t<Count - 1, Fields>) + width_of_first<Count - 1>();
    }
  }
  static constexpr int width = width_of_first<count>();

  Decomposer decomposer;

  template <int Count = count>
  __device__ unsigned operator()(Key& key, int first) {
    if constexpr (Count == 0) {
      return 0;
    } else {
      using std::get;
      const auto bits = ordered_bits(get<Count - 1>(decomposer(key)));
      const int left = int(8 * sizeof bits) - first;
      if (left <= 0) return operator()<Count - 1>(key, -left);
      return unsigned(bits >> first) | (left < 32 ? operator()<Count - 1>(key, 0) << left : 0);
    }
  }
};

template <class Bits>
struct DigitOf {
  Bits bits;
  int first, width;
  template <class Key>
  __device__ unsigned Digit(Key& key) {
    return bits(key, first) & ((1u << width) - 1);
  }
};

}  // namespace details

template <class Key, int X, int Items, class Value = NullType, int RadixBits = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1, int = 0>
class BlockRadixSort {
  using Block = details::Block<X, Y, Z>;
  template <bool IsDescending>
  using Rank = BlockRadixRank<X, RadixBits, IsDescending, true, BLOCK_SCAN_WARP_SCANS, 0, Y, Z>;
  template <class Item>
  using Exchange = details::Exchange<Item, Block, Items>;

 public:
  struct TempStorage {
    union {
      typename Rank<false>::TempStorage for_ascending;
      typename Rank<true>::TempStorage for_descending;
      typename Exchange<Key>::TempStorage for_keys;
      typename Exchange<Value>::TempStorage for_values;
    };
  };
  __device__ BlockRadixSort() : room(details::private_room<TempStorage>()) {}
  __device__ BlockRadixSort(TempStorage& room) : room(room) {}

  // After the keys, each of these may come: values, a decomposer, and the range of bits.
#define DCUFORGE_SORT(name, is_descending, to_striped)                               \
  template <class... Rest>                                                           \
  __device__ void name(Key(&keys)[Items], Value(&values)[Items], Rest... rest) {     \
    sort<is_descending, to_striped>(keys, values, rest...);                          \
  }                                                                                  \
  template <class... Rest>                                                           \
  __device__ void name(Key(&keys)[Items], Rest... rest) {                            \
    sort<is_descending, to_striped>(keys, static_cast<NullType*>(nullptr), rest...); \
  }
  DCUFORGE_SORT(Sort, false, false)
  DCUFORGE_SORT(SortDescending, true, false)
  DCUFORGE_SORT(SortBlockedToStriped, false, true)
  DCUFORGE_SORT(SortDescendingBlockedToStriped, true, true)
#undef DCUFORGE_SORT

 private:
  TempStorage& room;

  template <bool IsDescending, bool ToStriped, class Carried>
  __device__ void sort(Key (&keys)[Items], Carried* values, int begin = 0,
                       int end = 8 * sizeof(Key)) {
    sort_by<IsDescending, ToStriped>(details::BitsOfNumber<Key>(), keys, values, begin, end);
  }
  template <bool IsDescending, bool ToStriped, class Carried, class Decomposer,
            class = dcuforge::layer::If<!std::is_convertible<Decomposer, int>::value>,
            class Bits = details::BitsOfFields<Key, Decomposer>>
  __device__ void sort(Key (&keys)[Items], Carried* values, Decomposer decomposer, int begin = 0,
                       int end = Bits::width) {
    sort_by<IsDescending, ToStriped>(Bits{decomposer}, keys, values, begin, end);
  }

  template <bool IsDescending, bool ToStriped, class Bits, class Carried>
  __device__ void sort_by(Bits bits, Key (&keys)[Items], Carried* values, int begin, int end) {
    for (int first = begin;; first += RadixBits) {
      const details::DigitOf<Bits> digit{bits, first, details::lesser(RadixBits, end - first)};
      int ranks[Items];
      if constexpr (IsDescending) {
        Rank<true>(room.for_descending).RankKeys(keys, ranks, digit);
      } else {
        Rank<false>(room.for_ascending).RankKeys(keys, ranks, digit);
      }
      const bool is_last = first + RadixBits >= end;
      scatter(room.for_keys, keys, ranks, ToStriped && is_last);
      if constexpr (!std::is_same<Carried, NullType>::value)
        scatter(room.for_values, values, ranks, ToStriped && is_last);
      if (is_last) return;
      Block::sync();
    }
  }

  template <class Room, class Item>
  __device__ static void scatter(Room& room, Item* items, const int* ranks, bool to_striped) {
    Block::sync();
    if (to_striped) {
      Exchange<Item>(room).ScatterToStriped(items, ranks);
    } else {
      Exchange<Item>(room).ScatterToBlocked(items, ranks);
    }
  }
};

}  // namespace DCUFORGE_CUB
