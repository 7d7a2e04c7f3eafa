// <cuda/std/span>
#pragma once
#include <dcuforge/cuda/std/array.h>

namespace cuda::std {

constexpr size_t dynamic_extent = size_t(-1);

template <class Element, size_t Extent = dynamic_extent>
class span {
 public:
  using element_type = Element;
  using value_type = ::std::remove_cv_t<Element>;

  using size_type = size_t;
  using pointer = Element*;
  using reference = Element&;
  using iterator = Element*;
  static constexpr size_t extent = Extent;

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
  template <size_t Taken>
  constexpr span<Element, Taken> first() const {
    return first(Taken);
  }
  template <size_t Taken>
  constexpr span<Element, Taken> last() const {
    return last(Taken);
  }
  template <size_t Skipped, size_t Taken = dynamic_extent>
  constexpr auto subspan() const {
    constexpr bool takes_the_rest = Taken == dynamic_extent && Extent != dynamic_extent;
    return span<Element, (takes_the_rest ? Extent - Skipped : Taken)>(subspan(Skipped, Taken));
  }

 private:
  Element* start = nullptr;
  size_t count = 0;
};

#if __cplusplus >= 201703L
template <class Element, size_t Count>
span(Element (&)[Count]) -> span<Element, Count>;
template <class Element, size_t Count>
span(array<Element, Count>&) -> span<Element, Count>;
template <class Element, size_t Count>
span(const array<Element, Count>&) -> span<const Element, Count>;
#endif

}  // namespace cuda::std
