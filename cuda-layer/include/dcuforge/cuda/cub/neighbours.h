// CUB's block algorithms that look at the item before or after, in the blocked arrangement.
#pragma once
#include <dcuforge/cuda/cub/teams.h>

namespace DCUFORGE_CUB {

namespace details {

// The threads show each other their first and last items. An output may be the input.
// Each `Owner` has its own private storage.
template <class Owner, class Value, class Team>
class Neighbours {
 public:
  struct TempStorage {
    Cells<Value, Team::threads> firsts, lasts;
  };
  __device__ Neighbours() : room(private_room<TempStorage>()) {}
  __device__ Neighbours(TempStorage& room) : room(room) {}

 protected:
  TempStorage& room;

  template <int Items>
  __device__ void show(const Value (&items)[Items]) {
    room.firsts[Team::rank()] = items[0], room.lasts[Team::rank()] = items[Items - 1];
    Team::sync();
  }

  // `pair` gets two neighbours and the place of the second. The tile's first item is paired with
  // what is `outside`, if that is given, and else goes to `alone`.
  template <int Items, class Output, class Pair, class Alone, class... Outside>
  __device__ void pair_leftwards(const Value (&input)[Items], Output* output, Pair pair,
                                 Alone alone, Outside... outside) {
    const int rank = Team::rank(), first = rank * Items;
#pragma unroll
    for (int item = Items - 1; item > 0; --item)
      output[item] = pair(input[item - 1], input[item], first + item);
    if (rank > 0) {
      output[0] = pair(room.lasts[rank - 1], input[0], first);
    } else if constexpr (sizeof...(Outside) > 0) {
      output[0] = pair(outside..., input[0], first);
    } else {
      output[0] = alone(input[0]);
    }
  }

  // The same, for the item after each and the tile's last.
  template <int Items, class Output, class Pair, class Alone, class... Outside>
  __device__ void pair_rightwards(const Value (&input)[Items], Output* output, Pair pair,
                                  Alone alone, Outside... outside) {
    const int rank = Team::rank(), first = rank * Items, last = Items - 1;
#pragma unroll
    for (int item = 0; item < last; ++item)
      output[item] = pair(input[item], input[item + 1], first + item + 1);
    if (rank + 1 < Team::threads) {
      output[last] = pair(input[last], room.firsts[rank + 1], first + Items);
    } else if constexpr (sizeof...(Outside) > 0) {
      output[last] = pair(input[last], outside..., first + Items);
    } else {
      output[last] = alone(input[last]);
    }
  }
};

// A flag's operator may take the place of the second item too.
template <class Differ, class Value>
DCUFORGE_DEVICE auto flag_of(Differ& differ, const Value& left, const Value& right, int place, int)
    -> decltype(bool(differ(left, right, place))) {
  return differ(left, right, place);
}
template <class Differ, class Value>
DCUFORGE_DEVICE bool flag_of(Differ& differ, const Value& left, const Value& right, int, long) {
  return differ(left, right);
}

}  // namespace details

template <class Value, int X, int Y = 1, int Z = 1, int = 0>
class BlockDiscontinuity : public details::Neighbours<BlockDiscontinuity<Value, X, Y, Z>, Value,
                                                      details::Block<X, Y, Z>> {
  template <class Differ>
  __device__ static auto flagging(Differ& differ) {
    return [&](const Value& left, const Value& right, int place) {
      return details::flag_of(differ, left, right, place, 0);
    };
  }
  __device__ static auto always() {
    return [](const Value&) { return true; };
  }

 public:
  using BlockDiscontinuity::Neighbours::Neighbours;

  template <int Items, class Flag, class Differ, class... Before>
  __device__ void FlagHeads(Flag (&heads)[Items], const Value (&input)[Items], Differ differ,
                            Before... before) {
    this->show(input);
    this->pair_leftwards(input, heads, flagging(differ), always(), Value(before)...);
  }
  template <int Items, class Flag, class Differ, class... After>
  __device__ void FlagTails(Flag (&tails)[Items], const Value (&input)[Items], Differ differ,
                            After... after) {
    this->show(input);
    this->pair_rightwards(input, tails, flagging(differ), always(), Value(after)...);
  }

  template <int Items, class Flag, class Differ>
  __device__ void FlagHeadsAndTails(Flag (&heads)[Items], Flag (&tails)[Items],
                                    const Value (&input)[Items], Differ differ) {
    FlagHeads(heads, input, differ);
    this->pair_rightwards(input, tails, flagging(differ), always());
  }
  template <int Items, class Flag, class Differ>
  __device__ void FlagHeadsAndTails(Flag (&heads)[Items], Flag (&tails)[Items], Value after,
                                    const Value (&input)[Items], Differ differ) {
    FlagHeads(heads, input, differ);
    this->pair_rightwards(input, tails, flagging(differ), always(), after);
  }
  template <int Items, class Flag, class Differ>
  __device__ void FlagHeadsAndTails(Flag (&heads)[Items], Value before, Flag (&tails)[Items],
                                    const Value (&input)[Items], Differ differ) {
    FlagHeads(heads, input, differ, before);
    this->pair_rightwards(input, tails, flagging(differ), always());
  }
  template <int Items, class Flag, class Differ>
  __device__ void FlagHeadsAndTails(Flag (&heads)[Items], Value before, Flag (&tails)[Items],
                                    Value after, const Value (&input)[Items], Differ differ) {
    FlagHeads(heads, input, differ, before);
    this->pair_rightwards(input, tails, flagging(differ), always(), after);
  }
};

// An item with no valid neighbour is copied.
template <class Value, int X, int Y = 1, int Z = 1, int = 0>
class BlockAdjacentDifference : public details::Neighbours<BlockAdjacentDifference<Value, X, Y, Z>,
                                                           Value, details::Block<X, Y, Z>> {
  __device__ static auto copying() {
    return [](const Value& item) { return item; };
  }

  template <int Items, class Output, class Subtract, class Count, class... Before>
  __device__ void leftwards(const Value (&input)[Items], Output* output, Subtract& subtract,
                            Count count, Before... before) {
    const auto pair = [&](const Value& left, const Value& right, int place) -> Output {
      if (details::is_valid(place, count)) return subtract(right, left);
      return right;
    };
    this->show(input);
    this->pair_leftwards(input, output, pair, copying(), Value(before)...);
  }
  template <int Items, class Output, class Subtract, class Count, class... After>
  __device__ void rightwards(const Value (&input)[Items], Output* output, Subtract& subtract,
                             Count count, After... after) {
    const auto pair = [&](const Value& left, const Value& right, int place) -> Output {
      if (details::is_valid(place, count)) return subtract(left, right);
      return left;
    };
    this->show(input);
    this->pair_rightwards(input, output, pair, copying(), Value(after)...);
  }

 public:
  using BlockAdjacentDifference::Neighbours::Neighbours;

  template <int Items, class Output, class Subtract, class... Before>
  __device__ void SubtractLeft(const Value (&input)[Items], Output (&output)[Items],
                               Subtract subtract, Before... before) {
    leftwards(input, output, subtract, details::WholeTile(), before...);
  }
  template <int Items, class Output, class Subtract, class... Before>
  __device__ void SubtractLeftPartialTile(const Value (&input)[Items], Output (&output)[Items],
                                          Subtract subtract, int count, Before... before) {
    leftwards(input, output, subtract, count, before...);
  }
  template <int Items, class Output, class Subtract, class... After>
  __device__ void SubtractRight(const Value (&input)[Items], Output (&output)[Items],
                                Subtract subtract, After... after) {
    rightwards(input, output, subtract, details::WholeTile(), after...);
  }
  template <int Items, class Output, class Subtract>
  __device__ void SubtractRightPartialTile(const Value (&input)[Items], Output (&output)[Items],
                                           Subtract subtract, int count) {
    rightwards(input, output, subtract, count);
  }
};

// An output that has no source stays as it is.
template <class Value, int X, int Y = 1, int Z = 1, int = 0>
class BlockShuffle {
  using Block = details::Block<X, Y, Z>;

 public:
  struct TempStorage : details::Cells<Value, Block::threads> {};
  __device__ BlockShuffle() : room(details::private_room<TempStorage>()) {}
  __device__ BlockShuffle(TempStorage& room) : room(room) {}

  __device__ void Offset(Value input, Value& output, int distance = 1) {
    take(input, output, Block::rank() + distance);
  }
  __device__ void Rotate(Value input, Value& output, unsigned distance = 1) {
    take(input, output, (Block::rank() + distance) % Block::threads);
  }

  template <int Items>
  __device__ void Up(const Value (&input)[Items], Value (&output)[Items]) {
    const Value last = input[Items - 1];
#pragma unroll
    for (int item = Items - 1; item > 0; --item) output[item] = input[item - 1];
    Offset(last, output[0], -1);
  }
  template <int Items>
  __device__ void Up(const Value (&input)[Items], Value (&output)[Items], Value& last_of_tile) {
    Up(input, output);
    last_of_tile = room[Block::threads - 1];
  }
  template <int Items>
  __device__ void Down(const Value (&input)[Items], Value (&output)[Items]) {
    const Value first = input[0];
#pragma unroll
    for (int item = 0; item + 1 < Items; ++item) output[item] = input[item + 1];
    Offset(first, output[Items - 1], 1);
  }
  template <int Items>
  __device__ void Down(const Value (&input)[Items], Value (&output)[Items], Value& first_of_tile) {
    Down(input, output);
    first_of_tile = room[0];
  }

 private:
  TempStorage& room;

  __device__ void take(Value input, Value& output, unsigned source) {
    room[Block::rank()] = input;
    Block::sync();
    if (source < Block::threads) output = room[source];
  }
};

}  // namespace DCUFORGE_CUB
