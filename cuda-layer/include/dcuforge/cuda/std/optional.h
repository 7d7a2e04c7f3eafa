// <cuda/std/optional>, for values that need no destructor.
#pragma once
#include <new>

#include <dcuforge/cuda/std/utilities.h>

namespace cuda::std {

struct nullopt_t {
  constexpr explicit nullopt_t(int) {}
};
constexpr nullopt_t nullopt{0};

template <class Value>
class optional {
  static_assert(is_trivially_copyable<Value>::value,
                "cannot keep CUDA's meaning: cuda::std::optional has only plain values here");
  template <class From>
  using IfValue = dcuforge::layer::If<is_convertible<From, Value>::value &&
                                      !is_same<decay_t<From>, optional>::value>;

  union {
    char nothing;
    Value held;
  };
  bool is_held = false;

 public:
  using value_type = Value;

  constexpr optional() : nothing() {}
  constexpr optional(nullopt_t) : nothing() {}
  template <class From = Value, class = IfValue<From>>
  constexpr optional(From&& from) : held(static_cast<From&&>(from)), is_held(true) {}

  constexpr bool has_value() const { return is_held; }
  constexpr explicit operator bool() const { return is_held; }
  constexpr void reset() { is_held = false; }
  template <class... Arguments>
  DCUFORGE_ANYWHERE Value& emplace(Arguments&&... arguments) {
    is_held = true;
    return *new (&held) Value(static_cast<Arguments&&>(arguments)...);
  }

#define DCUFORGE_ACCESS(CONST)                                \
  constexpr CONST Value& operator*() CONST { return held; }   \
  constexpr CONST Value* operator->() CONST { return &held; } \
  constexpr CONST Value& value() CONST {                      \
    if (!is_held) __builtin_trap();                           \
    return held;                                              \
  }
  DCUFORGE_ACCESS()
  DCUFORGE_ACCESS(const)
#undef DCUFORGE_ACCESS
  template <class Other>
  constexpr Value value_or(Other&& other) const {
    return is_held ? held : static_cast<Value>(other);
  }

  friend constexpr bool operator==(const optional& left, nullopt_t) { return !left; }
  friend constexpr bool operator==(nullopt_t, const optional& right) { return !right; }
  template <class Other>
  constexpr bool operator==(const optional<Other>& other) const {
    return is_held && other ? held == *other : is_held == other.has_value();
  }
  template <class Other, class = IfValue<Other>>
  constexpr bool operator==(const Other& other) const {
    return is_held && held == other;
  }
  template <class Other>
  constexpr bool operator!=(const Other& other) const {
    return !(*this == other);
  }
};

#if __cplusplus >= 201703L
template <class Value>
optional(Value) -> optional<Value>;
#endif

template <class Value>
constexpr optional<decay_t<Value>> make_optional(Value&& value) {
  return static_cast<Value&&>(value);
}

}  // namespace cuda::std
