// <cuda/std/array>
#pragma once
#include <iterator>

#include <dcuforge/cuda/std/utilities.h>

namespace cuda::std {

template <class Element, size_t Count>
struct array {
  using value_type = Element;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using reference = Element&;
  using const_reference = const Element&;
  using pointer = Element*;
  using const_pointer = const Element*;
  using iterator = Element*;
  using const_iterator = const Element*;

  Element elements[Count ? Count : 1];

  constexpr size_t size() const { return Count; }
  constexpr size_t max_size() const { return Count; }
  constexpr bool empty() const { return Count == 0; }

#define DCUFORGE_ACCESS(CONST)                                                        \
  constexpr CONST Element* data() CONST { return elements; }                          \
  constexpr CONST Element* begin() CONST { return elements; }                         \
  constexpr CONST Element* end() CONST { return elements + Count; }                   \
  constexpr auto rbegin() CONST { return ::std::make_reverse_iterator(end()); }       \
  constexpr auto rend() CONST { return ::std::make_reverse_iterator(begin()); }       \
  constexpr CONST Element& front() CONST { return elements[0]; }                      \
  constexpr CONST Element& back() CONST { return elements[Count - 1]; }               \
  constexpr CONST Element& operator[](size_t index) CONST { return elements[index]; } \
  constexpr CONST Element& at(size_t index) CONST {                                   \
    if (index >= Count) __builtin_trap();                                             \
    return elements[index];                                                           \
  }
  DCUFORGE_ACCESS()
  DCUFORGE_ACCESS(const)
#undef DCUFORGE_ACCESS
  constexpr const Element* cbegin() const { return begin(); }
  constexpr const Element* cend() const { return end(); }

  constexpr void fill(const Element& value) {
    for (Element& element : *this) element = value;
  }
  constexpr void swap(array& other) {
    for (size_t index = 0; index < Count; ++index) std::swap(elements[index], other[index]);
  }
};

#if __cplusplus >= 201703L
template <class First, class... Others>
array(First, Others...) -> array<First, 1 + sizeof...(Others)>;
#endif

template <class Element, size_t Count>
constexpr bool operator==(const array<Element, Count>& left, const array<Element, Count>& right) {
  for (size_t index = 0; index < Count; ++index) {
    if (!(left[index] == right[index])) return false;
  }
  return true;
}
template <class Element, size_t Count>
constexpr bool operator<(const array<Element, Count>& left, const array<Element, Count>& right) {
  for (size_t index = 0; index < Count; ++index) {
    if (left[index] < right[index]) return true;
    if (right[index] < left[index]) return false;
  }
  return false;
}
DCUFORGE_OTHER_COMPARISONS(DCUFORGE_TYPE(array<Element, Count>),
                           DCUFORGE_TYPE(array<Element, Count>), class Element, size_t Count)

template <size_t Index, class Element, size_t Count>
constexpr Element& get(array<Element, Count>& whole) {
  return whole[Index];
}
template <size_t Index, class Element, size_t Count>
constexpr const Element& get(const array<Element, Count>& whole) {
  return whole[Index];
}
template <size_t Index, class Element, size_t Count>
constexpr Element&& get(array<Element, Count>&& whole) {
  return static_cast<Element&&>(whole[Index]);
}

}  // namespace cuda::std

namespace std {
template <class Element, size_t Count>
struct tuple_size<cuda::std::array<Element, Count>> : integral_constant<size_t, Count> {};
template <size_t Index, class Element, size_t Count>
struct tuple_element<Index, cuda::std::array<Element, Count>> {
  using type = Element;
};
}  // namespace std
