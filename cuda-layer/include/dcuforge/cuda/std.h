// libcu++. clang runs the host library's constexpr functions on the GPU, so most is that library.
// std/ has what it lacks in C++17, and what is not constexpr there.
#pragma once
#pragma GCC system_header
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <numeric>

#include <dcuforge/cuda/std/algorithms.h>
#include <dcuforge/cuda/std/array.h>
#include <dcuforge/cuda/std/atomic.h>
#include <dcuforge/cuda/std/barrier.h>
#include <dcuforge/cuda/std/bits.h>
#include <dcuforge/cuda/std/copies.h>
#include <dcuforge/cuda/std/functional.h>
#include <dcuforge/cuda/std/optional.h>
#include <dcuforge/cuda/std/pipeline.h>
#include <dcuforge/cuda/std/semaphore.h>
#include <dcuforge/cuda/std/span.h>
#include <dcuforge/cuda/std/tuple.h>
#include <dcuforge/cuda/std/utilities.h>

#ifdef DCUFORGE_GPU_COMPILER
#include <dcuforge/cuda/std/mbarrier.h>
#endif
