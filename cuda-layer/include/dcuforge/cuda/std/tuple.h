// <cuda/std/tuple> and cuda::std::pair. The host's cannot be assigned to on a GPU before C++20.
#pragma once
#include <tuple>

#include <dcuforge/cuda/std/array.h>

namespace cuda::std {

template <class First, class Second>
struct pair {
  using first_type = First;
  using second_type = Second;

  First first;
  Second second;

  constexpr pair() : first(), second() {}
  constexpr pair(const First& one, const Second& other) : first(one), second(other) {}
  template <class One, class Other>
  constexpr pair(const pair<One, Other>& from) : first(from.first), second(from.second) {}
  template <class One, class Other>
  constexpr pair(const ::std::pair<One, Other>& from) : first(from.first), second(from.second) {}
  constexpr void swap(pair& other) { std::swap(*this, other); }
};

template <class First, class Second>
constexpr pair<First, Second> make_pair(First first, Second second) {
  return {first, second};
}

template <class A, class B, class C, class D>
constexpr bool operator==(const pair<A, B>& left, const pair<C, D>& right) {
  return left.first == right.first && left.second == right.second;
}
template <class A, class B, class C, class D>
constexpr bool operator<(const pair<A, B>& left, const pair<C, D>& right) {
  return left.first < right.first || (!(right.first < left.first) && left.second < right.second);
}
DCUFORGE_OTHER_COMPARISONS(DCUFORGE_TYPE(pair<A, B>), DCUFORGE_TYPE(pair<C, D>), class A, class B,
                           class C, class D)

template <class... Elements>
class tuple;

namespace details {

template <size_t Index, class Element>
struct Leaf {
  Element value;
};

// Assigning to a reference changes what it refers to.
template <size_t Index, class Element>
struct Leaf<Index, Element&> {
  Element& value;
  constexpr Leaf(Element& target) : value(target) {}
  Leaf(const Leaf&) = default;
  constexpr Leaf& operator=(const Leaf& other) {
    value = other.value;
    return *this;
  }
};

template <class Indices, class... Elements>
struct Leaves;

template <size_t... Indices, class... Elements>
struct Leaves<index_sequence<Indices...>, Elements...> : Leaf<Indices, Elements>... {
  struct FromValues {};

  constexpr Leaves() : Leaf<Indices, Elements>{}... {}
  template <class... Values>
  constexpr Leaves(FromValues, Values&&... values)
      : Leaf<Indices, Elements>{static_cast<Elements>(static_cast<Values&&>(values))}... {}
  template <class... Others>
  constexpr Leaves(const Leaves<index_sequence<Indices...>, Others...>& from)
      : Leaves(FromValues(), static_cast<const Leaf<Indices, Others>&>(from).value...) {}

  template <class Other>
  constexpr void assign(const Other& from) {
    ((Leaf<Indices, Elements>::value = get<Indices>(from)), ...);
  }
};

template <class Element, size_t Index>
constexpr size_t index_of(const Leaf<Index, Element>*) {
  return Index;
}

struct Ignored {
  template <class Value>
  constexpr const Ignored& operator=(const Value&) const {
    return *this;
  }
};

template <class Whole>
using IndicesOf = make_index_sequence<tuple_size<decay_t<Whole>>::value>;

template <class Values, class Elements, class = void>
constexpr bool converts = false;
template <class... Values, class... Elements>
constexpr bool converts<tuple<Values...>, tuple<Elements...>,
                        dcuforge::layer::If<sizeof...(Values) == sizeof...(Elements)>> =
    (is_convertible<Values, Elements>::value && ...);

}  // namespace details

template <class... Elements>
class tuple : public details::Leaves<index_sequence_for<Elements...>, Elements...> {
  using Base = details::Leaves<index_sequence_for<Elements...>, Elements...>;
  template <class... Values>
  using IfConverts = dcuforge::layer::If<details::converts<tuple<Values...>, tuple>>;

 public:
  constexpr tuple() = default;
  template <class... Values, class = IfConverts<Values...>>
  constexpr tuple(Values&&... values)
      : Base(typename Base::FromValues(), static_cast<Values&&>(values)...) {}
  template <class... Others, class = IfConverts<const Others&...>>
  constexpr tuple(const tuple<Others...>& from) : Base(from) {}
  template <class First, class Second>
  constexpr tuple(const pair<First, Second>& from) : tuple(from.first, from.second) {}

  template <class... Others>
  constexpr tuple& operator=(const tuple<Others...>& from) {
    static_assert(sizeof...(Others) == sizeof...(Elements), "the tuples differ in size");
    this->assign(from);
    return *this;
  }
  template <class First, class Second>
  constexpr tuple& operator=(const pair<First, Second>& from) {
    return *this = tuple<const First&, const Second&>(from);
  }
};

#if __cplusplus >= 201703L
template <class First, class Second>
pair(First, Second) -> pair<First, Second>;
template <class... Elements>
tuple(Elements...) -> tuple<Elements...>;
#endif

}  // namespace cuda::std

namespace std {
template <class... Elements>
struct tuple_size<cuda::std::tuple<Elements...>> : tuple_size<tuple<Elements...>> {};
template <size_t Index, class... Elements>
struct tuple_element<Index, cuda::std::tuple<Elements...>>
    : tuple_element<Index, tuple<Elements...>> {};
template <class First, class Second>
struct tuple_size<cuda::std::pair<First, Second>> : integral_constant<size_t, 2> {};
template <size_t Index, class First, class Second>
struct tuple_element<Index, cuda::std::pair<First, Second>>
    : tuple_element<Index, pair<First, Second>> {};
}  // namespace std

namespace cuda::std {

#define DCUFORGE_GET(CONST, REFERENCE)                                                             \
  template <size_t Index, class... Elements,                                                       \
            class Element = tuple_element_t<Index, tuple<Elements...>>>                            \
  constexpr CONST Element REFERENCE get(CONST tuple<Elements...> REFERENCE whole) {                \
    return static_cast<CONST Element REFERENCE>(                                                   \
        static_cast<CONST details::Leaf<Index, Element>&>(whole).value);                           \
  }                                                                                                \
  template <class Element, class... Elements>                                                      \
  constexpr CONST Element REFERENCE get(CONST tuple<Elements...> REFERENCE whole) {                \
    constexpr tuple<Elements...>* any = nullptr;                                                   \
    return static_cast<CONST Element REFERENCE>(std::get<details::index_of<Element>(any)>(whole)); \
  }                                                                                                \
  template <size_t Index, class First, class Second,                                               \
            class Element = tuple_element_t<Index, pair<First, Second>>>                           \
  constexpr CONST Element REFERENCE get(CONST pair<First, Second> REFERENCE whole) {               \
    if constexpr (Index == 0) {                                                                    \
      return static_cast<CONST Element REFERENCE>(whole.first);                                    \
    } else {                                                                                       \
      return static_cast<CONST Element REFERENCE>(whole.second);                                   \
    }                                                                                              \
  }
DCUFORGE_GET(, &)
DCUFORGE_GET(const, &)
DCUFORGE_GET(, &&)
#undef DCUFORGE_GET

constexpr details::Ignored ignore{};

template <class... Values>
constexpr tuple<Values...> make_tuple(Values... values) {
  return tuple<Values...>(static_cast<Values&&>(values)...);
}
template <class... Values>
constexpr tuple<Values&...> tie(Values&... values) {
  return tuple<Values&...>(values...);
}
template <class... Values>
constexpr tuple<Values&&...> forward_as_tuple(Values&&... values) {
  return tuple<Values&&...>(static_cast<Values&&>(values)...);
}

namespace details {

template <class Function, class Whole, size_t... Indices>
constexpr decltype(auto) applied(Function&& function, Whole&& whole, index_sequence<Indices...>) {
  return function(std::get<Indices>(static_cast<Whole&&>(whole))...);
}

template <class Left, class Right, size_t... OfLeft, size_t... OfRight>
constexpr auto joined(const Left& left, const Right& right, index_sequence<OfLeft...>,
                      index_sequence<OfRight...>) {
  return tuple<tuple_element_t<OfLeft, Left>..., tuple_element_t<OfRight, Right>...>(
      std::get<OfLeft>(left)..., std::get<OfRight>(right)...);
}

template <class Left, class Right, size_t... Indices>
constexpr bool are_equal(const Left& left, const Right& right, index_sequence<Indices...>) {
  return ((std::get<Indices>(left) == std::get<Indices>(right)) && ...);
}

// The first elements that differ decide.
template <class Left, class Right, size_t... Indices>
constexpr bool precedes(const Left& left, const Right& right, index_sequence<Indices...>) {
  bool is_less = false;
  (void)(((is_less = std::get<Indices>(left) < std::get<Indices>(right)) ||
          std::get<Indices>(right) < std::get<Indices>(left)) ||
         ...);
  return is_less;
}

}  // namespace details

template <class Function, class Whole>
DCUFORGE_WINS constexpr decltype(auto) apply(Function&& function, Whole&& whole) {
  return details::applied(function, static_cast<Whole&&>(whole), details::IndicesOf<Whole>());
}

template <class Left, class Right = tuple<>, class... Rest>
constexpr auto tuple_cat(const Left& left, const Right& right = {}, const Rest&... rest) {
  const auto both =
      details::joined(left, right, details::IndicesOf<Left>(), details::IndicesOf<Right>());
  if constexpr (sizeof...(Rest) == 0) {
    return both;
  } else {
    return std::tuple_cat(both, rest...);
  }
}

template <class... Left, class... Right>
constexpr bool operator==(const tuple<Left...>& left, const tuple<Right...>& right) {
  return details::are_equal(left, right, index_sequence_for<Left...>());
}
template <class... Left, class... Right>
constexpr bool operator<(const tuple<Left...>& left, const tuple<Right...>& right) {
  return details::precedes(left, right, index_sequence_for<Left...>());
}
DCUFORGE_OTHER_COMPARISONS(tuple<Left...>, tuple<Right...>, class... Left, class... Right)

}  // namespace cuda::std
