// Stands for libcu++'s headers. clang runs the host library's constexpr functions on the GPU,
// so most is that library.
#pragma once
#pragma GCC system_header
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>
#if __cplusplus >= 201703L
#include <optional>
#include <variant>
#endif

namespace cuda::std {
using namespace ::std;
}

#ifdef __HIPCC__
#include <dcuforge/cuda/std/atomic.h>
#include <dcuforge/cuda/std/copies.h>
#include <dcuforge/cuda/std/utilities.h>
#endif
