// The parts of cuda::std that the host's library has only in C++20, or not for a GPU.
#pragma once
#include <dcuforge/cuda/base.h>

namespace cuda {

template <class Dividend, class Divisor>
DCUFORGE_ANYWHERE constexpr auto ceil_div(Dividend dividend, Divisor divisor) {
  return dividend / divisor + (dividend % divisor != 0);
}

template <class Integer, class Step>
DCUFORGE_ANYWHERE constexpr auto round_up(Integer value, Step step) {
  return ceil_div(value, step) * step;
}
template <class Integer, class Step>
DCUFORGE_ANYWHERE constexpr auto round_down(Integer value, Step step) {
  return value / step * step;
}

#define DCUFORGE_CHOOSING(name, takes_right)                                                    \
  template <class Value = void>                                                                 \
  struct name {                                                                                 \
    template <class Left, class Right, class Common = ::std::common_type_t<Left, Right>,        \
              class Result = ::std::conditional_t<::std::is_void<Value>::value, Common, Value>> \
    DCUFORGE_ANYWHERE constexpr Result operator()(const Left& one, const Right& other) const {  \
      const Result left = one, right = other;                                                   \
      return takes_right ? right : left;                                                        \
    }                                                                                           \
  };
DCUFORGE_CHOOSING(maximum, left < right)
DCUFORGE_CHOOSING(minimum, !(left < right))
#undef DCUFORGE_CHOOSING

namespace std {

using dcuforge::layer::bit_cast;

template <class Value>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr void swap(Value& left, Value& right) {
  Value kept = static_cast<Value&&>(left);
  left = static_cast<Value&&>(right);
  right = static_cast<Value&&>(kept);
}

template <class Value, class New = Value>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Value exchange(Value& place, New&& value) {
  Value old = static_cast<Value&&>(place);
  place = static_cast<New&&>(value);
  return old;
}

#define DCUFORGE_OF_BITS(Result, name, ...)                          \
  template <class Bits, int Width = 8 * sizeof(Bits)>                \
  DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Result name(Bits bits) { \
    return __VA_ARGS__;                                              \
  }
DCUFORGE_OF_BITS(int, popcount, __builtin_popcountll(bits))
DCUFORGE_OF_BITS(int, bit_width, bits ? 64 - __builtin_clzll(bits) : 0)
DCUFORGE_OF_BITS(int, countl_zero, Width - std::bit_width(bits))
DCUFORGE_OF_BITS(int, countr_zero, bits ? __builtin_ctzll(bits) : Width)
DCUFORGE_OF_BITS(int, countl_one, std::countl_zero(Bits(~bits)))
DCUFORGE_OF_BITS(int, countr_one, std::countr_zero(Bits(~bits)))
DCUFORGE_OF_BITS(bool, has_single_bit, std::popcount(bits) == 1)
DCUFORGE_OF_BITS(Bits, bit_floor, bits ? Bits(1) << (std::bit_width(bits) - 1) : 0)
DCUFORGE_OF_BITS(Bits, bit_ceil, bits > 1 ? Bits(1) << std::bit_width(Bits(bits - 1)) : 1)
DCUFORGE_OF_BITS(Bits, byteswap, __builtin_bswap64(bits) >> (64 - Width))
#undef DCUFORGE_OF_BITS

template <class Bits, unsigned Width = 8 * sizeof(Bits)>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Bits rotl(Bits bits, int count) {
  return bits << (count & (Width - 1)) | bits >> ((0u - count) & (Width - 1));
}
template <class Bits>
DCUFORGE_WINS DCUFORGE_ANYWHERE constexpr Bits rotr(Bits bits, int count) {
  return std::rotl(bits, 0u - count);
}

constexpr size_t dynamic_extent = size_t(-1);

template <class Element, size_t Extent = dynamic_extent>
class span {
 public:
  using element_type = Element;
  using value_type = ::std::remove_cv_t<Element>;

  constexpr span() = default;
  constexpr span(Element* first, size_t count) : start(first), count(count) {}
  template <class End, class = dcuforge::layer::If<::std::is_pointer<End>::value>>
  constexpr span(Element* first, End end) : span(first, size_t(end - first)) {}
  template <size_t Count>
  constexpr span(Element (&elements)[Count]) : span(elements, Count) {}
  template <class Range, class = decltype(dcuforge::layer::some<Range>().data())>
  constexpr span(Range&& range) : span(range.data(), size_t(range.size())) {}

  constexpr Element* data() const { return start; }
  constexpr size_t size() const { return count; }
  constexpr size_t size_bytes() const { return count * sizeof(Element); }
  constexpr bool empty() const { return count == 0; }
  constexpr Element* begin() const { return start; }
  constexpr Element* end() const { return start + count; }
  constexpr Element& operator[](size_t at) const { return start[at]; }
  constexpr Element& front() const { return start[0]; }
  constexpr Element& back() const { return start[count - 1]; }
  constexpr span<Element> first(size_t taken) const { return {start, taken}; }
  constexpr span<Element> last(size_t taken) const { return {end() - taken, taken}; }
  constexpr span<Element> subspan(size_t skipped, size_t taken = dynamic_extent) const {
    return {start + skipped, taken == dynamic_extent ? count - skipped : taken};
  }

 private:
  Element* start = nullptr;
  size_t count = 0;
};

}  // namespace std
}  // namespace cuda
