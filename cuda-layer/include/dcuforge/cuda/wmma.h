// nvcuda::wmma, which mma.h declares.
// A fragment has as many elements as in CUDA, and a 16 x 16 accumulator has them in the same order.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#ifdef DCUFORGE_GPU_COMPILER
#include <dcuforge/cuda/bfloat16.h>
#include <dcuforge/cuda/half.h>
#include <dcuforge/cuda/matrices.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace details {

using namespace dcuforge::layer;

// How each kind of operand is held and multiplied.
template <class Kind>
struct Operands {
  using Element = Kind;
  using Dot = OfIntegers<8, std::conditional_t<std::is_signed<Kind>::value, int, unsigned>,
                         std::conditional_t<std::is_signed<Kind>::value, int, unsigned>>;
};
#define DCUFORGE_OPERANDS(Kind, Held, Product) \
  template <>                                  \
  struct Operands<Kind> {                      \
    using Element = Held;                      \
    using Dot = Product;                       \
  };
DCUFORGE_OPERANDS(__half, __half, OfSmallFloats<_Float16>)
DCUFORGE_OPERANDS(__nv_bfloat16, __nv_bfloat16, OfSmallFloats<Bfloat>)
DCUFORGE_OPERANDS(precision::tf32, float, OfTensorFloats)
DCUFORGE_OPERANDS(double, double, OfDoubles)
#undef DCUFORGE_OPERANDS

template <class Value>
DCUFORGE_DEVICE Value as_number(Value value) {
  return value;
}
DCUFORGE_DEVICE float as_number(__half value) { return __half2float(value); }
DCUFORGE_DEVICE float as_number(__nv_bfloat16 value) { return __bfloat162float(value); }

template <class Element, class Value>
DCUFORGE_DEVICE Element as_element(Value value) {
  if constexpr (std::is_same<Element, __half>::value) {
    return __float2half(as_number(value));
  } else if constexpr (std::is_same<Element, __nv_bfloat16>::value) {
    return __float2bfloat16(as_number(value));
  } else {
    return Element(as_number(value));
  }
}

}  // namespace details

template <class Use, int Rows, int Columns, int Depth, class Kind, class Layout = void>
struct fragment {
  using element_type = typename details::Operands<Kind>::Element;
  using storage_element_type = element_type;

  static constexpr bool is_sum = std::is_same<Use, accumulator>::value,
                        is_left = std::is_same<Use, matrix_a>::value;
  // clang-format off: it would leave the divisor on a line of its own.
  static constexpr int distinct =
      (is_sum ? Rows * Columns : is_left ? Rows * Depth : Depth * Columns) / 32;
  // clang-format on
  // CUDA repeats the halves of an operand until there are 16.
  static constexpr int num_elements = !is_sum && std::is_same<Kind, __half>::value ? 16 : distinct;
  static constexpr int num_storage_elements = num_elements;

  alignas(8) element_type x[num_elements];

  // Where an element is in memory, as matrices.h spreads them.
  __device__ static size_t offset_of(int element, unsigned stride, bool is_by_rows) {
    constexpr int per_word = sizeof(element_type) < 4 ? 4 / sizeof(element_type) : 1,
                  steps = Depth / (4 * per_word);
    const unsigned group = details::lane() / 4, member = details::lane() % 4;
    const int word = element % distinct / per_word, pair = element / 2;
    const auto depth = [&](int step) {
      return (step * 4 + member) * per_word + element % per_word;
    };
    size_t row, column;
    if (is_sum) {
      row = pair % (Rows / 8) * 8 + group,
      column = pair / (Rows / 8) * 8 + member * 2 + element % 2;
    } else if (is_left) {
      row = word % (Rows / 8) * 8 + group, column = depth(word / (Rows / 8));
    } else {
      row = depth(word % steps), column = word / steps * 8 + group;
    }
    return is_by_rows ? row * stride + column : column * stride + row;
  }
};

#define DCUFORGE_FRAGMENT_PARAMETERS \
  class Use, int Rows, int Columns, int Depth, class Kind, class Layout
#define DCUFORGE_FRAGMENT fragment<Use, Rows, Columns, Depth, Kind, Layout>

template <DCUFORGE_FRAGMENT_PARAMETERS, class Value>
DCUFORGE_DEVICE void fill_fragment(DCUFORGE_FRAGMENT& target, const Value& value) {
  for (auto& element : target.x)
    element = details::as_element<typename DCUFORGE_FRAGMENT::element_type>(value);
}

template <DCUFORGE_FRAGMENT_PARAMETERS>
DCUFORGE_DEVICE void load_matrix_sync(DCUFORGE_FRAGMENT& target,
                                      const typename DCUFORGE_FRAGMENT::element_type* source,
                                      unsigned stride,
                                      layout_t layout = std::is_same<Layout, row_major>::value
                                                            ? mem_row_major
                                                            : mem_col_major) {
  details::sync_lanes(details::all_lanes, details::Collective::aligned);
#pragma unroll
  for (int at = 0; at < target.num_elements; ++at)
    target.x[at] = source[target.offset_of(at, stride, layout == mem_row_major)];
}

template <DCUFORGE_FRAGMENT_PARAMETERS>
DCUFORGE_DEVICE void store_matrix_sync(typename DCUFORGE_FRAGMENT::element_type* target,
                                       const DCUFORGE_FRAGMENT& source, unsigned stride,
                                       layout_t layout) {
#pragma unroll
  for (int at = 0; at < source.num_elements; ++at)
    target[source.offset_of(at, stride, layout == mem_row_major)] = source.x[at];
  details::sync_lanes(details::all_lanes, details::Collective::aligned);
}

#undef DCUFORGE_FRAGMENT
#undef DCUFORGE_FRAGMENT_PARAMETERS

template <int Rows, int Columns, int Depth, class Result, class Kind, class LeftLayout,
          class RightLayout, class Addend>
DCUFORGE_DEVICE void mma_sync(
    fragment<accumulator, Rows, Columns, Depth, Result>& result,
    const fragment<matrix_a, Rows, Columns, Depth, Kind, LeftLayout>& left,
    const fragment<matrix_b, Rows, Columns, Depth, Kind, RightLayout>& right,
    const fragment<accumulator, Rows, Columns, Depth, Addend>& addend, bool saturates = false) {
  using Operand = details::Word<sizeof(left.x[0]) == 8 ? 8 : 4>;
  constexpr int steps = Depth * sizeof(left.x[0]) / (4 * sizeof(Operand)),
                count = Rows * Columns / 32;
  Operand of_left[steps * Rows / 8], of_right[steps * Columns / 8];
  __builtin_memcpy(of_left, left.x, sizeof of_left);
  __builtin_memcpy(of_right, right.x, sizeof of_right);
  decltype(details::as_number(addend.x[0])) sums[count];
  for (int at = 0; at < count; ++at) sums[at] = details::as_number(addend.x[at]);
  details::multiply_matrices<Rows / 8, Columns / 8, steps>(
      sums, of_left, of_right, typename details::Operands<Kind>::Dot(), saturates);
  for (int at = 0; at < count; ++at) result.x[at] = details::as_element<Result>(sums[at]);
}

DCUFORGE_DEVICE float __float_to_tf32(float value) { return details::to_tensor_float(value); }

}  // namespace nvcuda::wmma
#else
namespace nvcuda {}
#endif
