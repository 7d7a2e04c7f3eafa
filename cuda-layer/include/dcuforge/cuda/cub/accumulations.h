// CUB's reductions and scans for the whole device. CUB accumulates in the type that the operator
// returns. hipCUB's type depends on its release, so these call rocPRIM and name the type.
#pragma once
#include <iterator>

#include <dcuforge/cuda/cub/forwarding.h>
#include <dcuforge/cuda/cub/threads.h>
#include <dcuforge/cuda/cub/traits.h>

namespace cub {

namespace details {

template <class Iterator>
using ValueOf = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;

// An output may take any type, and then names none.
template <class Output, class Input>
using OutputOf =
    std::conditional_t<std::is_void<ValueOf<Output>>::value, ValueOf<Input>, ValueOf<Output>>;

template <class Function, class... Arguments>
struct Returned {
  using Type = std::decay_t<decltype(std::declval<Function&>()(std::declval<Arguments&>()...))>;
};

template <class Combine, class Initial, class Input>
using Accumulator = typename Returned<Combine, Initial, ValueOf<Input>>::Type;

template <class Total, class Combine>
struct Accumulating {
  mutable Combine combine;
  DCUFORGE_ANYWHERE Total operator()(const Total& left, const Total& right) const {
    return combine(left, right);
  }
};

template <class Total, class Input>
auto read_as(Input input) {
  if constexpr (std::is_same<Total, ValueOf<Input>>::value) {
    return input;
  } else {
    return rocprim::transform_iterator<Input, CastOp<Total>, Total>(input, {});
  }
}

// A negative index stands for no item yet.
template <class Choose>
struct ChoosingItem {
  template <class Item>
  DCUFORGE_ANYWHERE Item operator()(const Item& left, const Item& right) const {
    return left.key < 0 ? right : right.key < 0 ? left : Choose()(left, right);
  }
};

// An output of one item, whose value and index go to different places.
template <class Item, class Values, class Indices>
struct SplitOutput {
  using value_type = Item;
  using difference_type = ptrdiff_t;
  using reference = SplitOutput;
  using pointer = void;
  using iterator_category = std::random_access_iterator_tag;

  mutable Values values;
  mutable Indices indices;

  DCUFORGE_ANYWHERE SplitOutput operator+(ptrdiff_t by) const {
    return {values + by, indices + by};
  }
  DCUFORGE_ANYWHERE SplitOutput operator[](ptrdiff_t at) const { return *this + at; }
  DCUFORGE_ANYWHERE SplitOutput operator*() const { return *this; }
  DCUFORGE_ANYWHERE void operator=(const Item& item) const {
    *values = item.value, *indices = item.key;
  }
};

}  // namespace details

struct DeviceReduce {
  template <class Input, class Output, class Combine, class Initial>
  static cudaError_t Reduce(void* room, size_t& bytes, Input input, Output output, size_t count,
                            Combine combine, Initial initial, cudaStream_t stream = nullptr,
                            bool = false) {
    using Total = details::Accumulator<Combine, Initial, Input>;
    return details::status(rocprim::reduce(room, bytes, details::read_as<Total>(input), output,
                                           Total(initial), count,
                                           details::Accumulating<Total, Combine>{combine}, stream));
  }

  template <class Input, class Output, class Combine, class Transform, class Initial>
  static cudaError_t TransformReduce(void* room, size_t& bytes, Input input, Output output,
                                     size_t count, Combine combine, Transform transform,
                                     Initial initial, cudaStream_t stream = nullptr) {
    using Value = typename details::Returned<Transform, details::ValueOf<Input>>::Type;
    const rocprim::transform_iterator<Input, Transform, Value> transformed(input, transform);
    return Reduce(room, bytes, transformed, output, count, combine, initial, stream);
  }

#define DCUFORGE_SUM_MIN_AND_MAX                                  \
  DCUFORGE_REDUCTION(Sum, (details::OutputOf<Output, Input>{}))   \
  DCUFORGE_REDUCTION(Min, Traits<details::ValueOf<Input>>::Max()) \
  DCUFORGE_REDUCTION(Max, Traits<details::ValueOf<Input>>::Lowest())

#define DCUFORGE_REDUCTION(name, initial)                                                      \
  template <class Input, class Output>                                                         \
  static cudaError_t name(void* room, size_t& bytes, Input input, Output output, size_t count, \
                          cudaStream_t stream = nullptr, bool = false) {                       \
    return Reduce(room, bytes, input, output, count, cub::name(), initial, stream);            \
  }
  DCUFORGE_SUM_MIN_AND_MAX
#undef DCUFORGE_REDUCTION

  // With no items, the index is 1.
#define DCUFORGE_SEARCH(name, bound)                                                              \
  template <class Input, class Output>                                                            \
  static cudaError_t name(void* room, size_t& bytes, Input input, Output output, size_t count,    \
                          cudaStream_t stream = nullptr, bool = false) {                          \
    using Value = details::ValueOf<Input>;                                                        \
    using Given = details::ValueOf<Output>;                                                       \
    using Item = std::conditional_t<std::is_void<Given>::value, KeyValuePair<int, Value>, Given>; \
    const rocprim::arg_index_iterator<Input, decltype(Item::key), decltype(Item::value)> items(   \
        input);                                                                                   \
    const Item none(count > 0 ? -1 : 1, Traits<Value>::bound());                                  \
    static_assert(std::is_signed<decltype(Item::key)>::value, "the index must be signed");        \
    return Reduce(room, bytes, items, output, count, details::ChoosingItem<cub::name>(), none,    \
                  stream);                                                                        \
  }                                                                                               \
  template <class Input, class Values, class Indices, class = details::ValueOf<Indices>>          \
  static cudaError_t name(void* room, size_t& bytes, Input input, Values value, Indices index,    \
                          long long count, cudaStream_t stream = nullptr) {                       \
    using Item = KeyValuePair<long long, details::ValueOf<Input>>;                                \
    const details::SplitOutput<Item, Values, Indices> output{value, index};                       \
    return name(room, bytes, input, output, count, stream);                                       \
  }
  DCUFORGE_SEARCH(ArgMin, Max)
  DCUFORGE_SEARCH(ArgMax, Lowest)
#undef DCUFORGE_SEARCH

  template <class Keys, class UniqueKeys, class Input, class Output, class Runs, class Combine>
  static cudaError_t ReduceByKey(void* room, size_t& bytes, Keys keys, UniqueKeys unique,
                                 Input input, Output output, Runs runs, Combine combine,
                                 size_t count, cudaStream_t stream = nullptr, bool = false) {
    using Total = details::Accumulator<Combine, details::ValueOf<Input>, Input>;
    return details::status(rocprim::reduce_by_key(
        room, bytes, keys, details::read_as<Total>(input), count, unique, output, runs,
        details::Accumulating<Total, Combine>{combine}, Equality(), stream));
  }
};

struct DeviceSegmentedReduce {
  template <class Input, class Output, class Offsets, class Combine, class Initial>
  static cudaError_t Reduce(void* room, size_t& bytes, Input input, Output output, int segments,
                            Offsets begins, Offsets ends, Combine combine, Initial initial,
                            cudaStream_t stream = nullptr, bool = false) {
    using Total = details::Accumulator<Combine, Initial, Input>;
    return details::status(rocprim::segmented_reduce(
        room, bytes, details::read_as<Total>(input), output, segments, begins, ends,
        details::Accumulating<Total, Combine>{combine}, Total(initial), stream));
  }

#define DCUFORGE_REDUCTION(name, initial)                                                      \
  template <class Input, class Output, class Offsets>                                          \
  static cudaError_t name(void* room, size_t& bytes, Input input, Output output, int segments, \
                          Offsets begins, Offsets ends, cudaStream_t stream = nullptr,         \
                          bool = false) {                                                      \
    return Reduce(room, bytes, input, output, segments, begins, ends, cub::name(), initial,    \
                  stream);                                                                     \
  }
  DCUFORGE_SUM_MIN_AND_MAX
#undef DCUFORGE_REDUCTION
#undef DCUFORGE_SUM_MIN_AND_MAX

#define DCUFORGE_SEARCH(name)                                                                      \
  template <class Input, class Output, class Offsets>                                              \
  static cudaError_t name(void* room, size_t& bytes, Input input, Output output, int segments,     \
                          Offsets begins, Offsets ends, cudaStream_t stream = nullptr,             \
                          bool = false) {                                                          \
    static_assert(std::is_arithmetic<details::ValueOf<Input>>::value,                              \
                  "cannot keep CUDA's meaning: hipCUB does not know this type's bounds");          \
    return details::status(::hipcub::DeviceSegmentedReduce::name(room, bytes, input, output,       \
                                                                 segments, begins, ends, stream)); \
  }
  DCUFORGE_SEARCH(ArgMin)
  DCUFORGE_SEARCH(ArgMax)
#undef DCUFORGE_SEARCH
};

struct DeviceScan {
  template <class Input, class Output, class Combine, class = details::ValueOf<Output>>
  static cudaError_t InclusiveScan(void* room, size_t& bytes, Input input, Output output,
                                   Combine combine, size_t count, cudaStream_t stream = nullptr,
                                   bool = false) {
    using Total = details::Accumulator<Combine, details::ValueOf<Input>, Input>;
    return details::status(
        rocprim::inclusive_scan(room, bytes, details::read_as<Total>(input), output, count,
                                details::Accumulating<Total, Combine>{combine}, stream));
  }

  template <class Input, class Output, class Combine, class Initial,
            class = details::ValueOf<Output>>
  static cudaError_t ExclusiveScan(void* room, size_t& bytes, Input input, Output output,
                                   Combine combine, Initial initial, size_t count,
                                   cudaStream_t stream = nullptr, bool = false) {
    using Total = details::Accumulator<Combine, Initial, Input>;
    return details::status(
        rocprim::exclusive_scan(room, bytes, details::read_as<Total>(input), output, Total(initial),
                                count, details::Accumulating<Total, Combine>{combine}, stream));
  }

  template <class Input, class Output, class Combine, class Initial, class Place>
  static cudaError_t ExclusiveScan(void* room, size_t& bytes, Input input, Output output,
                                   Combine combine, FutureValue<Initial, Place> initial,
                                   size_t count, cudaStream_t stream = nullptr) {
    return details::status(
        rocprim::exclusive_scan(room, bytes, details::read_as<Initial>(input), output, initial,
                                count, details::Accumulating<Initial, Combine>{combine}, stream));
  }

  template <class Input, class Output, class = details::ValueOf<Output>>
  static cudaError_t InclusiveSum(void* room, size_t& bytes, Input input, Output output,
                                  size_t count, cudaStream_t stream = nullptr, bool = false) {
    return InclusiveScan(room, bytes, input, output, Sum(), count, stream);
  }
  template <class Input, class Output, class = details::ValueOf<Output>>
  static cudaError_t ExclusiveSum(void* room, size_t& bytes, Input input, Output output,
                                  size_t count, cudaStream_t stream = nullptr, bool = false) {
    return ExclusiveScan(room, bytes, input, output, Sum(), details::ValueOf<Input>{}, count,
                         stream);
  }

  // In place.
  template <class Items, class Combine>
  static cudaError_t InclusiveScan(void* room, size_t& bytes, Items items, Combine combine,
                                   size_t count, cudaStream_t stream = nullptr) {
    return InclusiveScan(room, bytes, items, items, combine, count, stream);
  }
  template <class Items, class Combine, class Initial>
  static cudaError_t ExclusiveScan(void* room, size_t& bytes, Items items, Combine combine,
                                   Initial initial, size_t count, cudaStream_t stream = nullptr) {
    return ExclusiveScan(room, bytes, items, items, combine, initial, count, stream);
  }
  template <class Items>
  static cudaError_t InclusiveSum(void* room, size_t& bytes, Items items, size_t count,
                                  cudaStream_t stream = nullptr) {
    return InclusiveSum(room, bytes, items, items, count, stream);
  }
  template <class Items>
  static cudaError_t ExclusiveSum(void* room, size_t& bytes, Items items, size_t count,
                                  cudaStream_t stream = nullptr) {
    return ExclusiveSum(room, bytes, items, items, count, stream);
  }

  template <class Keys, class Input, class Output, class Combine, class Same = Equality>
  static cudaError_t InclusiveScanByKey(void* room, size_t& bytes, Keys keys, Input input,
                                        Output output, Combine combine, size_t count,
                                        Same is_same = {}, cudaStream_t stream = nullptr) {
    using Total = details::Accumulator<Combine, details::ValueOf<Input>, Input>;
    return details::status(rocprim::inclusive_scan_by_key(
        room, bytes, keys, details::read_as<Total>(input), output, count,
        details::Accumulating<Total, Combine>{combine}, is_same, stream));
  }
  template <class Keys, class Input, class Output, class Combine, class Initial,
            class Same = Equality>
  static cudaError_t ExclusiveScanByKey(void* room, size_t& bytes, Keys keys, Input input,
                                        Output output, Combine combine, Initial initial,
                                        size_t count, Same is_same = {},
                                        cudaStream_t stream = nullptr) {
    using Total = details::Accumulator<Combine, Initial, Input>;
    return details::status(rocprim::exclusive_scan_by_key(
        room, bytes, keys, details::read_as<Total>(input), output, Total(initial), count,
        details::Accumulating<Total, Combine>{combine}, is_same, stream));
  }
  template <class Keys, class Input, class Output, class Same = Equality>
  static cudaError_t InclusiveSumByKey(void* room, size_t& bytes, Keys keys, Input input,
                                       Output output, size_t count, Same is_same = {},
                                       cudaStream_t stream = nullptr) {
    return InclusiveScanByKey(room, bytes, keys, input, output, Sum(), count, is_same, stream);
  }
  template <class Keys, class Input, class Output, class Same = Equality>
  static cudaError_t ExclusiveSumByKey(void* room, size_t& bytes, Keys keys, Input input,
                                       Output output, size_t count, Same is_same = {},
                                       cudaStream_t stream = nullptr) {
    return ExclusiveScanByKey(room, bytes, keys, input, output, Sum(), details::ValueOf<Input>{},
                              count, is_same, stream);
  }
};

}  // namespace cub
