// Loads, stores, address spaces, atomics, and guards on __CUDA_ARCH__.
#include "probe.h"

PROBE(memory_functions) {
  unsigned* const words = own_words();
  __stwb(words, a), __stcg(words + 1, b), __stcs(words + 2, c), __stwt(words + 3, a ^ b);
  __stcg(reinterpret_cast<float4*>(words + 4), make_float4(x, y, z, 1));
  SEE(__ldg(words + 12)), SEE(__ldca(words + 1)), SEE(__ldcs(words + 2)), SEE(__ldcg(words + 3)),
      SEE(__ldcv(reinterpret_cast<u64*>(words)));
  SEE(__ldcg(reinterpret_cast<float4*>(words + 4)).z),
      SEE(__ldcv(reinterpret_cast<signed char*>(words))), SEE(__ldlu(words + 2));

  __shared__ unsigned shared[128];
  shared[rank] = c;
  __syncthreads();
  unsigned local[4] = {a, b, c, 4};
  const size_t offset = __cvta_generic_to_shared(shared + 127) - rank * sizeof(unsigned);
  SEE(*static_cast<unsigned*>(__cvta_shared_to_generic(offset)));
  SEE(*static_cast<unsigned*>(__cvta_global_to_generic(__cvta_generic_to_global(words) + 4)));
  SEE(*static_cast<unsigned*>(__cvta_local_to_generic(__cvta_generic_to_local(local) + c % 4 * 4)));
  const void* const anywhere = c % 3 == 0 ? shared : c % 3 == 1 ? words : local;
  SEE(__isShared(anywhere)), SEE(__isGlobal(anywhere)), SEE(__isLocal(anywhere));
}

#define SCOPES(name, ...) \
  SEE(name(__VA_ARGS__)), SEE(name##_block(__VA_ARGS__)), SEE(name##_system(__VA_ARGS__))

PROBE(atomics) {
  unsigned* const word = own_words();
  int* const number = reinterpret_cast<int*>(word + 1);
  long long* const wide = reinterpret_cast<long long*>(word + 2);
  float* const single = reinterpret_cast<float*>(word + 4);
  SCOPES(atomicExch, word, a), SCOPES(atomicAdd, word, b), SCOPES(atomicSub, word, c),
      SCOPES(atomicXor, word, a);
  SCOPES(atomicInc, word, b), SCOPES(atomicDec, word, c), SCOPES(atomicOr, word, a),
      SCOPES(atomicAnd, word, b);
  SCOPES(atomicCAS, word, a, c), SCOPES(atomicMax, number, int(a)),
      SCOPES(atomicMin, number, int(b)), SEE(*word), SEE(*number);
  SEE(atomicOr(wide, (long long)la)), SEE(atomicXor(wide, (long long)lb)),
      SEE(atomicAnd(wide, (long long)lc));
  SEE(atomicMin(wide, (long long)la)), SEE(atomicMax(wide, (long long)lb)), SEE(*wide);
  SCOPES(atomicAdd, single, float(a & 0xfff));
  SEE(atomicAdd(reinterpret_cast<float2*>(single), make_float2(1, b & 0xff)).x);
  SEE(atomicAdd(reinterpret_cast<float4*>(single), make_float4(1, 2, 3, c & 0xff)).y),
      SEE(single[3]);
  *word = a;
  SEE(atomicCAS(reinterpret_cast<u16*>(word) + 1, u16(b >> 16), u16(c))), SEE(*word);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define HAS_REDUCTIONS
#endif

// HIP has one, so a second would not compile.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double*, double) { return 0; }
#endif

PROBE(guards) {
#if __CUDA_ARCH__ >= 700
  SEE(a + 1);
#else
  __trap();
#endif
#ifdef HAS_REDUCTIONS
  SEE(__reduce_add_sync(0xffffffff, a));
#endif
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 11080
  SEE(a + 3);
#endif
#ifdef __CUDACC__
  SEE(a + 4);
#endif
}
