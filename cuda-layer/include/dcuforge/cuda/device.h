// What device code has without an include.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/built_in_variables.h>
// These build on HIP's runtime, which that has read.
#include <dcuforge/cuda/atomics.h>
#include <dcuforge/cuda/barriers.h>
#include <dcuforge/cuda/extremes.h>
#include <dcuforge/cuda/floats.h>
#include <dcuforge/cuda/host_maths.h>
#include <dcuforge/cuda/integers.h>
#include <dcuforge/cuda/maths.h>
#include <dcuforge/cuda/memory.h>
#include <dcuforge/cuda/ordered_atomics.h>
#include <dcuforge/cuda/ptx/all.h>
#include <dcuforge/cuda/scheduler.h>
#include <dcuforge/cuda/simd.h>
#include <dcuforge/cuda/warps.h>

#ifndef __grid_constant__
#define __grid_constant__
#endif

DCUFORGE_WINS DCUFORGE_DEVICE void __trap() { __builtin_trap(); }
// CUDA allows any time from none to twice what is asked.
DCUFORGE_WINS DCUFORGE_DEVICE void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }
DCUFORGE_DEVICE void __assertfail(const char* message, const char* file, unsigned line,
                                  const char* function, size_t) {
  __assert_fail(message, file, line, function);
}
