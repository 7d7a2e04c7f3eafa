// Templates, so a newer HIP's own functions win over them. As in CUDA, a NaN loses to a number.
#pragma once
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

template <class = void>
__device__ inline __half2 __hmax2(__half2 a, __half2 b) {
  return __floats2half2_rn(fmaxf(__low2float(a), __low2float(b)),
                           fmaxf(__high2float(a), __high2float(b)));
}

template <class = void>
__device__ inline __half2 __hmin2(__half2 a, __half2 b) {
  return __floats2half2_rn(fminf(__low2float(a), __low2float(b)),
                           fminf(__high2float(a), __high2float(b)));
}

template <class = void>
__device__ inline __half htanh(__half value) {
  return __float2half(tanhf(__half2float(value)));
}

template <class = void>
__device__ inline __half2 h2tanh(__half2 value) {
  return __halves2half2(htanh(__low2half(value)), htanh(__high2half(value)));
}
#endif
