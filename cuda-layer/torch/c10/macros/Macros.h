// For nvcc, torch declares __assert_fail in a way that clang refuses. It knows clang by this macro.
#pragma once
#pragma GCC system_header
#pragma push_macro("__CUDA__")
#define __CUDA__ 1
#include_next <c10/macros/Macros.h>
#pragma pop_macro("__CUDA__")

// torch 2.0 calls these from host functions in the device pass, where nvcc checks no host code.
// Such a function is never emitted, so they need no body.
#ifdef DCUFORGE_DEVICE_PASS
template <class = void>
__host__ float __uint_as_float(unsigned);
template <class = void>
__host__ unsigned __float_as_uint(float);
#endif
