// Every compile of CUDA source reads this first, as nvcc's read cuda_runtime.h.
#pragma once
#pragma GCC system_header
#include <cstddef>

#ifdef __GLIBCXX__
// nvcc lets device code call std::array::at. This must come before <array>.
namespace std {
[[noreturn]] __attribute__((device)) inline void __throw_out_of_range_fmt(const char*, size_t,
                                                                          size_t) {
  __builtin_trap();
}
}  // namespace std
#endif

#include <hip/hip_runtime.h>

#include <dcuforge/cuda/aten.h>
#include <dcuforge/cuda/atomics.h>
#include <dcuforge/cuda/branches.h>
#include <dcuforge/cuda/floats.h>
#include <dcuforge/cuda/host.h>
#include <dcuforge/cuda/integers.h>
#include <dcuforge/cuda/memory.h>
#include <dcuforge/cuda/ptx/all.h>
#include <dcuforge/cuda/runtime.h>
#include <dcuforge/cuda/simd.h>
#include <dcuforge/cuda/warps.h>

#ifndef __grid_constant__
#define __grid_constant__
#endif

DCUFORGE_WINS DCUFORGE_DEVICE void __trap() { __builtin_trap(); }
// CUDA allows any time from none to twice what is asked.
DCUFORGE_WINS DCUFORGE_DEVICE void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }

// The size that a kernel asks for. If the compiler knows it, it can tell that no launch will work.
#define DCUFORGE_SHARED_BYTES(...)                                                               \
  ({                                                                                             \
    const long long dcuforge_bytes = (__VA_ARGS__);                                              \
    if (__builtin_constant_p(dcuforge_bytes) && dcuforge_bytes > 65536) {                        \
      DCUFORGE_STOP_ANYWHERE(                                                                    \
          shared, "the kernel asks for more than the 64 KiB of shared memory that a block has"); \
    }                                                                                            \
    dcuforge_bytes;                                                                              \
  })
