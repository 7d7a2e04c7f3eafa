// Loads and stores with cache hints, address spaces, and copies that CUDA makes in the background.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

namespace dcuforge::layer {

using Shared = __attribute__((address_space(3))) char*;
using Local = __attribute__((address_space(5))) char*;

// The pointer for an offset in shared memory, which is what PTX's addresses there are.
DCUFORGE_DEVICE char* in_shared(unsigned offset) {
  return (char*)(Shared) static_cast<size_t>(offset);
}
DCUFORGE_DEVICE char* in_local(unsigned offset) {
  return (char*)(Local) static_cast<size_t>(offset);
}

// Past the compute unit's own cache, so that what another block wrote is seen.
template <class Value>
DCUFORGE_DEVICE Value load_coherent(const Value* address) {
  using Piece = Word<(alignof(Value) < 8 ? alignof(Value) : 8)> __attribute__((may_alias));
  Piece pieces[sizeof(Value) / sizeof(Piece)];
  for (size_t at = 0; at < sizeof(Value) / sizeof(Piece); ++at) {
    pieces[at] = __atomic_load_n(reinterpret_cast<const Piece*>(address) + at, __ATOMIC_RELAXED);
  }
  return bit_cast<Value>(pieces);
}

// Copies `filled` bytes, and makes the rest of `bytes` zero. It has ended when it returns.
DCUFORGE_DEVICE void copy_now(void* target, const void* source, size_t bytes, size_t filled) {
  if (filled >= bytes) {
    __builtin_memcpy(__builtin_assume_aligned(target, 4), __builtin_assume_aligned(source, 4),
                     bytes);
    return;
  }
  for (size_t at = 0; at < bytes; ++at)
    static_cast<char*>(target)[at] = at < filled ? static_cast<const char*>(source)[at] : 0;
}

// Each of `count` threads copies its share.
DCUFORGE_DEVICE void copy_together(void* target, const void* source, size_t bytes, size_t rank,
                                   size_t count) {
  using Piece = unsigned __attribute__((may_alias));
  const bool is_aligned =
      (reinterpret_cast<size_t>(target) | reinterpret_cast<size_t>(source)) % sizeof(Piece) == 0;
  const size_t pieces = is_aligned ? bytes / sizeof(Piece) : 0;
  for (size_t at = rank; at < pieces; at += count)
    static_cast<Piece*>(target)[at] = static_cast<const Piece*>(source)[at];
  for (size_t at = pieces * sizeof(Piece) + rank; at < bytes; at += count) {
    static_cast<char*>(target)[at] = static_cast<const char*>(source)[at];
  }
}

}  // namespace dcuforge::layer

#define DCUFORGE_LOAD(name, loaded)                                \
  template <class Value>                                           \
  DCUFORGE_WINS DCUFORGE_DEVICE Value name(const Value* address) { \
    return loaded;                                                 \
  }
#define DCUFORGE_STORE(name)                                                           \
  template <class Value>                                                               \
  DCUFORGE_WINS DCUFORGE_DEVICE void name(Value* address, std::decay_t<Value> value) { \
    *address = value;                                                                  \
  }
DCUFORGE_LOAD(__ldg, *address)
DCUFORGE_LOAD(__ldca, *address)
DCUFORGE_LOAD(__ldcs, *address)
DCUFORGE_LOAD(__ldlu, *address)
DCUFORGE_LOAD(__ldcg, dcuforge::layer::load_coherent(address))
DCUFORGE_LOAD(__ldcv, dcuforge::layer::load_coherent(address))
DCUFORGE_STORE(__stwb)
DCUFORGE_STORE(__stcg)
DCUFORGE_STORE(__stcs)
DCUFORGE_STORE(__stwt)
#undef DCUFORGE_STORE
#undef DCUFORGE_LOAD

DCUFORGE_WINS DCUFORGE_DEVICE unsigned __isShared(const void* address) {
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)address);
}
DCUFORGE_WINS DCUFORGE_DEVICE unsigned __isLocal(const void* address) {
  return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)address);
}
DCUFORGE_WINS DCUFORGE_DEVICE unsigned __isGlobal(const void* address) {
  return !__isShared(address) && !__isLocal(address);
}
#define DCUFORGE_NO_SUCH_SPACE DCUFORGE_REFUSED("the GPU keeps constants in global memory")
DCUFORGE_WINS __device__ unsigned __isConstant(const void*) DCUFORGE_NO_SUCH_SPACE;
DCUFORGE_WINS __device__ unsigned __isGridConstant(const void*) DCUFORGE_NO_SUCH_SPACE;
#undef DCUFORGE_NO_SUCH_SPACE

// A pointer into shared or local memory has the offset as its lower half.
DCUFORGE_WINS DCUFORGE_DEVICE size_t __cvta_generic_to_shared(const void* address) {
  return static_cast<unsigned>(reinterpret_cast<size_t>(address));
}
DCUFORGE_WINS DCUFORGE_DEVICE size_t __cvta_generic_to_local(const void* address) {
  return __cvta_generic_to_shared(address);
}
DCUFORGE_WINS DCUFORGE_DEVICE size_t __cvta_generic_to_global(const void* address) {
  return reinterpret_cast<size_t>(address);
}
DCUFORGE_WINS DCUFORGE_DEVICE size_t __cvta_generic_to_constant(const void* address) {
  return __cvta_generic_to_global(address);
}
DCUFORGE_WINS DCUFORGE_DEVICE void* __cvta_shared_to_generic(size_t offset) {
  return dcuforge::layer::in_shared(offset);
}
DCUFORGE_WINS DCUFORGE_DEVICE void* __cvta_local_to_generic(size_t offset) {
  return dcuforge::layer::in_local(offset);
}
DCUFORGE_WINS DCUFORGE_DEVICE void* __cvta_global_to_generic(size_t address) {
  return reinterpret_cast<void*>(address);
}
DCUFORGE_WINS DCUFORGE_DEVICE void* __cvta_constant_to_generic(size_t address) {
  return __cvta_global_to_generic(address);
}

DCUFORGE_WINS DCUFORGE_DEVICE void __pipeline_memcpy_async(void* target, const void* source,
                                                           size_t bytes, size_t zeros = 0) {
  dcuforge::layer::copy_now(target, source, bytes, bytes - zeros);
}
DCUFORGE_WINS DCUFORGE_DEVICE void __pipeline_commit() {}
DCUFORGE_WINS DCUFORGE_DEVICE void __pipeline_wait_prior(size_t) {}
