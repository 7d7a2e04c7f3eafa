// What the layer's headers know of the compiler. It holds in both views, and in C.
#pragma once
#pragma GCC system_header

// The CUDA route hides HIP's macros, but only after this file was read.
#if defined(__clang__) && defined(__HIP__)
#define DCUFORGE_GPU_COMPILER 1
#ifdef __HIP_DEVICE_COMPILE__
#define DCUFORGE_DEVICE_PASS 1
#endif
#endif

#ifdef DCUFORGE_GPU_COMPILER
#define DCUFORGE_DEVICE __device__ inline
#define DCUFORGE_ANYWHERE __host__ __device__ inline
// Of two functions with the same parameters, clang calls the one that has this.
// So ours stand beside HIP's, and win.
#define DCUFORGE_WINS __attribute__((enable_if(true, "")))
#else
#define DCUFORGE_ANYWHERE inline
#define DCUFORGE_WINS
#endif

#ifndef DCUFORGE_WARP
#define DCUFORGE_WARP 32
#endif

#define DCUFORGE_PRAGMA(text) _Pragma(#text)

// Stops the build at a call, but only if the call ends up in the object:
// an unused function may hold anything.
#define DCUFORGE_REFUSED(reason) __attribute__((error("cannot keep CUDA's meaning: " reason)))

// Stops the build wherever a type or a constant is named. An older g++ lacks the attribute.
#if defined(__clang__) || __GNUC__ >= 12
#define DCUFORGE_UNAVAILABLE(reason) \
  __attribute__((unavailable("cannot keep CUDA's meaning: " reason)))
#else
#define DCUFORGE_UNAVAILABLE(reason) \
  __attribute__((deprecated("cannot keep CUDA's meaning: " reason)))
#endif
