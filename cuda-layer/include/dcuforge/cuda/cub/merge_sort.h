// CUB's merge sorts, for a block or a warp. Both of their forms are stable here.
#pragma once
#include <dcuforge/cuda/cub/teams.h>

namespace DCUFORGE_CUB {

namespace details {

template <class Key, class Value, class Team, int Items>
class MergeSorter {
  static constexpr int tile = Team::threads * Items;

 public:
  struct TempStorage {
    union {
      Cells<Key, tile> keys;
      Cells<Value, tile> values;
    };
  };
  __device__ MergeSorter() : room(private_room<TempStorage>()) {}
  __device__ MergeSorter(TempStorage& room) : room(room) {}

  __device__ unsigned get_linear_tid() const { return Team::rank(); }

  template <class Less>
  __device__ void Sort(Key (&keys)[Items], Less less) {
    sort(keys, static_cast<NullType*>(nullptr), less, tile);
  }
  template <class Less>
  __device__ void Sort(Key (&keys)[Items], Value (&values)[Items], Less less) {
    sort(keys, values, less, tile);
  }
  template <class Less>
  __device__ void Sort(Key (&keys)[Items], Less less, int count, Key past_the_end) {
    fill(keys, count, past_the_end);
    sort(keys, static_cast<NullType*>(nullptr), less, lesser(count, tile));
  }
  template <class Less>
  __device__ void Sort(Key (&keys)[Items], Value (&values)[Items], Less less, int count,
                       Key past_the_end) {
    fill(keys, count, past_the_end);
    sort(keys, values, less, lesser(count, tile));
  }
  template <class... Arguments>
  __device__ void StableSort(Arguments&&... arguments) {
    Sort(arguments...);
  }

 private:
  TempStorage& room;

  __device__ static int first() { return Team::rank() * Items; }

  __device__ static void fill(Key* keys, int count, Key past_the_end) {
#pragma unroll
    for (int item = 0; item < Items; ++item)
      if (first() + item >= count) keys[item] = past_the_end;
  }

  template <class Carried, class Less>
  __device__ void sort(Key* keys, Carried* values, Less& less, int count) {
    sort_own(keys, values, less, count);
    for (int threads = 1; threads < Team::threads; threads *= 2) {
      int sources[Items] = {};
      share(room.keys, keys);
      if (first() < count) merge(keys, sources, less, threads, count);
      if constexpr (!std::is_same<Carried, NullType>::value) {
        share(room.values, values);
#pragma unroll
        for (int item = 0; item < Items; ++item)
          if (first() + item < count) values[item] = room.values[sources[item]];
      }
    }
  }

  template <class Item>
  __device__ static void share(Cells<Item, tile>& cells, const Item* items) {
    Team::sync();
#pragma unroll
    for (int item = 0; item < Items; ++item) cells[first() + item] = items[item];
    Team::sync();
  }

  template <class Item>
  __device__ static void swap_with_next(Item* items, int at) {
    const Item item = items[at];
    items[at] = items[at + 1], items[at + 1] = item;
  }

  // By odd-even transposition, whose indices are constants.
  template <class Carried, class Less>
  __device__ static void sort_own(Key* keys, Carried* values, Less& less, int count) {
#pragma unroll
    for (int round = 0; round < Items; ++round) {
#pragma unroll
      for (int item = round % 2; item + 1 < Items; item += 2) {
        if (first() + item + 1 >= count || !less(keys[item + 1], keys[item])) continue;
        swap_with_next(keys, item);
        if constexpr (!std::is_same<Carried, NullType>::value) swap_with_next(values, item);
      }
    }
  }

  // Takes this thread's part of the merger of two runs, each of which `threads` have sorted.
  template <class Less>
  __device__ void merge(Key* keys, int* sources, Less& less, int threads, int count) {
    const int begin = (Team::rank() & -(2 * threads)) * Items;
    const int middle = lesser(begin + threads * Items, count);
    const int end = lesser(middle + threads * Items, count);

    // The threads before this one take the left run up to `left`, and the right up to `right`.
    const int sum = first() + middle;
    int left = sum - lesser(sum - begin, end);
    for (int bound = lesser(first(), middle); left < bound;) {
      const int probe = (left + bound) / 2;
      if (less(room.keys[sum - probe - 1], room.keys[probe])) {
        bound = probe;
      } else {
        left = probe + 1;
      }
    }
    int right = sum - left;

    const auto key_at = [&](int place) { return room.keys[lesser(place, end - 1)]; };
    Key of_left = key_at(left), of_right = key_at(right);
#pragma unroll
    for (int item = 0; item < Items; ++item) {
      if (first() + item >= end) continue;
      if (right < end && (left >= middle || less(of_right, of_left))) {
        keys[item] = of_right, sources[item] = right, of_right = key_at(++right);
      } else {
        keys[item] = of_left, sources[item] = left, of_left = key_at(++left);
      }
    }
  }
};

}  // namespace details

template <class Key, int X, int Items, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : details::MergeSorter<Key, Value, details::Block<X, Y, Z>, Items> {
  using BlockMergeSort::MergeSorter::MergeSorter;
};

template <class Key, int Items, int Lanes = 32, class Value = NullType, int = 0>
struct WarpMergeSort : details::MergeSorter<Key, Value, details::LogicalWarp<Lanes>, Items> {
  using WarpMergeSort::MergeSorter::MergeSorter;
  // All warps would share it.
  WarpMergeSort() = delete;
  __device__ unsigned get_member_mask() const { return details::LogicalWarp<Lanes>::mask(); }
};

}  // namespace DCUFORGE_CUB
