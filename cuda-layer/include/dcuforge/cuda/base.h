// What all of the layer's headers build on.
// They are C++14, with the parts of C++17 that compilers allow there. This one is C++11 too.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#include <cstddef>
#include <limits>
#include <type_traits>

// A statement that stops the build, if it ends up in the object.
#define DCUFORGE_STOP_ANYWHERE(id, reason)                                         \
  ({                                                                               \
    extern __host__ __device__ void dcuforge_stop_##id() DCUFORGE_REFUSED(reason); \
    dcuforge_stop_##id();                                                          \
  })
#ifdef DCUFORGE_DEVICE_PASS
#define DCUFORGE_STOP(id, reason) DCUFORGE_STOP_ANYWHERE(id, reason)
#else
#define DCUFORGE_STOP(id, reason) ((void)0)
#endif

namespace dcuforge::layer {

template <bool Holds, class Result = void>
using If = typename std::enable_if<Holds, Result>::type;

template <bool Holds, class Then, class Otherwise>
using Either = typename std::conditional<Holds, Then, Otherwise>::type;

template <size_t Bytes>
using Word =
    Either<Bytes == 1, unsigned char,
           Either<Bytes == 2, unsigned short, Either<Bytes == 4, unsigned, unsigned long long>>>;

// In HIP 5, threadIdx.x and its kin are empty objects that convert to a number.
template <class Value>
using Plain = Either<std::is_empty<Value>::value && std::is_convertible<Value, unsigned>::value,
                     unsigned, Value>;

// As std::declval, which device code cannot name.
template <class Value>
DCUFORGE_ANYWHERE Value& some();

template <class To, class From>
DCUFORGE_ANYWHERE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <class Value>
DCUFORGE_ANYWHERE Word<sizeof(Value)> bits_of(Value value) {
  return bit_cast<Word<sizeof(Value)>>(value);
}

// The nearest value that `To` has.
template <class To, class From>
DCUFORGE_ANYWHERE To clamped(From value) {
  using Limits = std::numeric_limits<To>;
  if (value > 0)
    return static_cast<unsigned long long>(value) > Limits::max() ? Limits::max() : To(value);
  return static_cast<long long>(value) < static_cast<long long>(Limits::min()) ? Limits::min()
                                                                               : To(value);
}

}  // namespace dcuforge::layer
