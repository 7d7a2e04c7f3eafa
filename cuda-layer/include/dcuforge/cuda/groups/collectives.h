// What a group does together: reductions, scans, copies, and a call by one of its threads.
#pragma once
#include <dcuforge/cuda/groups/partitions.h>
#include <dcuforge/cuda/memory.h>

namespace cooperative_groups {

// `onto` makes the same change to an atomic.
#define DCUFORGE_OPERATOR(name, result, atomic_operation)                  \
  template <class Value>                                                   \
  struct name {                                                            \
    __device__ Value operator()(Value x, Value y) const { return result; } \
    template <class Atomic>                                                \
    __device__ static Value onto(Atomic& atomic, Value value) {            \
      return atomic.atomic_operation(value);                               \
    }                                                                      \
  };
// clang-format off: it takes `x & y` for a reference.
DCUFORGE_OPERATOR(plus, x + y, fetch_add)
// Despite their names, these two return a value and not a truth.
DCUFORGE_OPERATOR(less, y < x ? y : x, fetch_min)
DCUFORGE_OPERATOR(greater, x < y ? y : x, fetch_max)
DCUFORGE_OPERATOR(bit_and, x & y, fetch_and)
DCUFORGE_OPERATOR(bit_or, x | y, fetch_or)
DCUFORGE_OPERATOR(bit_xor, x ^ y, fetch_xor)
// clang-format on
#undef DCUFORGE_OPERATOR

namespace details {

template <class Value, class Combine>
using Combined = std::decay_t<decltype(dcuforge::layer::some<Combine>()(
    dcuforge::layer::some<Value>(), dcuforge::layer::some<Value>()))>;

// The value of the thread `distance` ranks before, where there is one.
template <class Value>
DCUFORGE_DEVICE Value earlier(const coalesced_group& group, Value value, unsigned distance) {
  return group.shfl_up(value, distance);
}
template <unsigned Size, class Value>
DCUFORGE_DEVICE Value earlier(const TileOfLanes<Size>& tile, Value value, unsigned distance) {
  return dcuforge::layer::exchanged(Collective::up, tile.lanes(), value,
                                    dcuforge::layer::wave_lane() - distance);
}

template <class Group, class Value>
DCUFORGE_DEVICE Value previous(const Group& group, Value value) {
  if constexpr (has_several_warps<Group>) {
    const Value in_warp = earlier(Warp(), value, 1);
    const Value of_last = group.of_warp(value, Warp::thread_rank() == 31, group.warp() - 1);
    return Warp::thread_rank() == 0 ? of_last : in_warp;
  } else {
    return earlier(group, value, 1);
  }
}

template <class Group, class Value, class Combine>
DCUFORGE_DEVICE Value scanned(const Group& group, Value total, Combine combine) {
  if constexpr (has_several_warps<Group>) {
    // Each warp scans the totals of all, in as many lanes.
    const TileOfLanes<Group::warps> few;
    total = scanned(Warp(), total, combine);
    const Value of_warp = group.of_warp(total, Warp::thread_rank() == 31, few.thread_rank());
    const Value before = few.shfl(scanned(few, of_warp, combine), group.warp() - 1);
    if (group.warp() > 0) total = combine(total, before);
  } else {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
      const Value before = earlier(group, total, distance);
      if (group.thread_rank() >= distance) total = combine(total, before);
    }
  }
  return total;
}

template <unsigned Size, class Value, class Combine>
DCUFORGE_DEVICE Value total_of(const TileOfLanes<Size>& tile, Value total, Combine combine) {
  for (unsigned distance = Size / 2; distance > 0; distance /= 2) {
    const unsigned partner = dcuforge::layer::wave_lane() ^ distance;
    total = combine(total,
                    dcuforge::layer::exchanged(Collective::reduce, tile.lanes(), total, partner));
  }
  return total;
}
template <unsigned Size, class Value, class Combine>
DCUFORGE_DEVICE Value total_of(const TileOfWarps<Size>& tile, Value value, Combine combine) {
  const TileOfLanes<Size / 32> few;
  const Value own = total_of(Warp(), value, combine);
  return total_of(few, tile.of_warp(own, Warp::thread_rank() == 0, few.thread_rank()), combine);
}
template <class Value, class Combine>
DCUFORGE_DEVICE Value total_of(const coalesced_group& group, Value value, Combine combine) {
  return group.of_lane(scanned(group, value, combine), 31 - __builtin_clz(group.lanes()));
}

}  // namespace details

template <class Group, class Value, class Combine = plus<dcuforge::layer::Plain<Value>>>
DCUFORGE_DEVICE auto inclusive_scan(const Group& group, Value value, Combine combine = {}) {
  return details::scanned(group, details::Combined<Value, Combine>(value), combine);
}

template <class Group, class Value, class Combine = plus<dcuforge::layer::Plain<Value>>>
DCUFORGE_DEVICE auto exclusive_scan(const Group& group, Value value, Combine combine = {}) {
  const auto before = details::previous(group, inclusive_scan(group, value, combine));
  return group.thread_rank() == 0 ? decltype(before){} : before;
}

template <unsigned Size, class Parent, class Value, class Combine>
DCUFORGE_DEVICE auto reduce(const thread_block_tile<Size, Parent>& tile, Value value,
                            Combine combine) {
  return details::total_of(tile, details::Combined<Value, Combine>(value), combine);
}

template <class Value, class Combine>
DCUFORGE_DEVICE auto reduce(const coalesced_group& group, Value value, Combine combine) {
  return details::total_of(group, details::Combined<Value, Combine>(value), combine);
}

template <class Group, class Atomic, class Value, class Combine>
DCUFORGE_DEVICE void reduce_update_async(const Group& group, Atomic&& atomic, Value value,
                                         Combine combine) {
  const auto total = reduce(group, value, combine);
  if (group.thread_rank() == 0) combine.onto(atomic, total);
}

template <class Group, class Target, class Value, class Combine>
DCUFORGE_DEVICE void reduce_store_async(const Group& group, Target&& target, Value value,
                                        Combine combine) {
  const auto total = reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (std::is_pointer<std::decay_t<Target>>::value) {
    *target = total;
  } else {
    target.store(total);
  }
}

template <class Group, class Atomic, class Value,
          class Combine = plus<dcuforge::layer::Plain<Value>>>
DCUFORGE_DEVICE auto inclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                                           Combine combine = {}) {
  const auto total = inclusive_scan(group, value, combine);
  const unsigned last = group.size() - 1;
  return combine(
      total, group.shfl(group.thread_rank() == last ? combine.onto(atomic, total) : total, last));
}

template <class Group, class Atomic, class Value,
          class Combine = plus<dcuforge::layer::Plain<Value>>>
DCUFORGE_DEVICE auto exclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                                           Combine combine = {}) {
  const auto total = inclusive_scan(group, value, combine),
             before = details::previous(group, total);
  const unsigned last = group.size() - 1;
  const auto old =
      group.shfl(group.thread_rank() == last ? combine.onto(atomic, total) : total, last);
  return group.thread_rank() == 0 ? old : combine(before, old);
}

template <class Group, class Function, class... Arguments>
DCUFORGE_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
DCUFORGE_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function,
                                          Arguments&&... arguments) {
  std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

// A copy is made at once, so waiting for it is waiting for the group.
template <class Group>
DCUFORGE_DEVICE void memcpy_async(const Group& group, void* target, const void* source,
                                  size_t bytes) {
  dcuforge::layer::copy_together(target, source, bytes, group.thread_rank(), group.size());
}

template <class Group, class Element>
DCUFORGE_DEVICE void memcpy_async(const Group& group, Element* target, size_t room,
                                  const Element* source, size_t count) {
  memcpy_async(group, target, source, (room < count ? room : count) * sizeof(Element));
}

template <class Group>
DCUFORGE_DEVICE void wait(const Group& group) {
  group.sync();
}
template <unsigned Stages, class Group>
DCUFORGE_DEVICE void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
