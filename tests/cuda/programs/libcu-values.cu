// libcu++'s vocabulary types, changed in place in a kernel.
#include "case.h"
#include <cuda/functional>
#include <cuda/std/array>
#include <cuda/std/chrono>
#include <cuda/std/complex>
#include <cuda/std/functional>
#include <cuda/std/numeric>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
namespace lib = cuda::std;
__device__ lib::optional<unsigned> if_odd(unsigned word) {
  if (word & 1) return word;
  return lib::nullopt;
}
__global__ void kernel(const unsigned* in, unsigned* out) {
  const unsigned word = in[threadIdx.x];
  lib::array<unsigned, 4> words{word, 1, 2, 3}, others{};
  others.fill(word >> 30);
  words.swap(others);
  lib::span<unsigned, 4> all(others);
  OUT(0) = lib::accumulate(all.begin(), all.end(), 0u) + (words < others) + all.last<2>()[0];
  auto [w, x, y, z] = others;
  OUT(1) = w + x * y * z + lib::get<1>(words) + decltype(all)::extent;

  lib::optional<unsigned> maybe;
  maybe = if_odd(word);
  OUT(2) = maybe.value_or(9) + (maybe == lib::nullopt);
  maybe.reset();
  maybe.emplace(word >> 8);
  OUT(3) = *maybe + maybe.has_value();

  lib::pair<int, float> pair;
  pair = lib::make_pair(word & 7, 2);
  lib::tuple<int, float, char> tuple{1, 2.f, 'a'};
  lib::tie(lib::get<0>(tuple), lib::ignore) = lib::make_tuple(pair.first, 3);
  const auto joined = lib::tuple_cat(tuple, lib::make_tuple(word));
  OUT(4) =
      lib::apply([](int a, float b, char c, unsigned d) { return a + int(b) + c + d; }, joined);
  OUT(5) = (tuple < lib::make_tuple(3, 2.f, 'b')) + 2 * (pair == lib::make_pair(5, 2.f)) +
           4 * lib::tuple_size_v<lib::remove_cvref_t<decltype(joined)>> + lib::get<char>(tuple);

  const lib::complex<double> turned =
      lib::complex<double>(word & 15, 1) * lib::complex<double>(0, 2);
  const lib::chrono::milliseconds time = lib::chrono::seconds(word & 63);
  OUT(6) = int(turned.imag() + lib::abs(lib::complex<double>(3, 4)) + 0.5) + time.count();
  OUT(7) =
      lib::invoke(cuda::maximum<>(), lib::identity()(word), 1u << 31) + lib::cmp_less(-1, word);
}
