// Puts code of ours before a function of HIP's, under that function's own name. No macro could
// reach the call of hipLaunchKernel that clang writes into each kernel's stub.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>
#include <dcuforge/runtime/shared_memory.h>

// LLVM would take two functions with one label for the same. It drops this first character.
#ifdef __clang__
#define DCUFORGE_LABEL(name) __asm__("\01" #name)
#else
#define DCUFORGE_LABEL(name) __asm__(#name)
#endif

// The body that follows is only ever inlined, so the symbol remains HIP's. `real` calls that.
#define DCUFORGE_INTERPOSE(name, real, parameters)                                        \
  hipError_t real parameters DCUFORGE_LABEL(name) __attribute__((visibility("default"))); \
  extern __inline__ __attribute__((gnu_inline, always_inline)) hipError_t name parameters

#define DCUFORGE_GUARD_LAUNCH(name, real, Sizes, Bytes, refused)                     \
  DCUFORGE_INTERPOSE(name, real,                                                     \
                     (const void* kernel, Sizes grid, Sizes block, void** arguments, \
                      Bytes shared_bytes, hipStream_t stream)) {                     \
    if (dcuforge_refuses_launch(kernel, shared_bytes)) return refused;               \
    return real(kernel, grid, block, arguments, shared_bytes, stream);               \
  }

// A stub's call alone does not make clang emit the body, so this names it.
#define DCUFORGE_GUARD_STUBS                                    \
  static __attribute__((used)) void dcuforge_emit_guard(void) { \
    __typeof__(dcuforge_hips_launch)* guard = hipLaunchKernel;  \
    (void)guard;                                                \
  }
