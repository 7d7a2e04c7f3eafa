// How a function for the whole device calls hipCUB's, and returns CUDA's status.
#pragma once
#include <cuda_runtime_api.h>

#include <tuple>

#include <dcuforge/cuda/cub/hipcub.h>

namespace cub::details {

inline cudaError_t status(hipError_t hips) { return dcuforge_outcome(hips); }

template <class Call, class... Arguments>
auto forwarded(int, Call call, Arguments&... arguments) -> decltype(status(call(arguments...))) {
  return status(call(arguments...));
}

template <class Call, class Arguments, size_t... Kept>
auto on_default_stream(Call call, Arguments arguments, std::index_sequence<Kept...>)
    -> decltype(status(call(std::get<Kept>(arguments)..., cudaStream_t()))) {
  return status(call(std::get<Kept>(arguments)..., cudaStream_t()));
}

// A stream that was written as 0 or NULL arrives as an integer, which no longer converts.
template <class Call, class... Arguments, size_t Last = sizeof...(Arguments) - 1,
          class Stream = std::tuple_element_t<Last, std::tuple<Arguments...>>,
          class = dcuforge::layer::If<std::is_integral<Stream>::value>>
auto forwarded(long, Call call, Arguments&... arguments)
    -> decltype(on_default_stream(call, std::tie(arguments...), std::make_index_sequence<Last>())) {
  return on_default_stream(call, std::tie(arguments...), std::make_index_sequence<Last>());
}

template <class Argument>
Argument& unchanged(Argument& argument) {
  return argument;
}

}  // namespace cub::details

// A member that calls hipCUB's of the same name, with each argument passed through `adapted`.
// Types that the caller names are deduced again.
#define DCUFORGE_FORWARD(Device, name, adapted)                                                 \
  template <int... Numbers>                                                                     \
  struct Hips##name {                                                                           \
    template <class Hips = ::hipcub::Device, class... Arguments>                                \
    auto operator()(Arguments&&... arguments) const                                             \
        -> decltype(Hips::template name<Numbers...>(details::adapted(arguments)...)) {          \
      return Hips::template name<Numbers...>(details::adapted(arguments)...);                   \
    }                                                                                           \
  };                                                                                            \
  template <int... Numbers, class... Arguments>                                                 \
  static auto name(void* room, size_t& bytes, Arguments&&... arguments)                         \
      -> decltype(details::forwarded(0, Hips##name<Numbers...>(), room, bytes, arguments...)) { \
    return details::forwarded(0, Hips##name<Numbers...>(), room, bytes, arguments...);          \
  }                                                                                             \
  template <class Named, class... OthersNamed, class... Arguments>                              \
  static cudaError_t name(void* room, size_t& bytes, Arguments&&... arguments) {                \
    return name(room, bytes, arguments...);                                                     \
  }
