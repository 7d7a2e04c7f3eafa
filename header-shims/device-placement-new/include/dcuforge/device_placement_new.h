#pragma once
#ifdef __HIPCC__
#include <new>

#ifndef __CLANG_CUDA_WRAPPERS_NEW
__attribute__((device)) inline void* operator new(__SIZE_TYPE__, void* place) noexcept {
  return place;
}
__attribute__((device)) inline void* operator new[](__SIZE_TYPE__, void* place) noexcept {
  return place;
}
__attribute__((device)) inline void operator delete(void*, void*) noexcept {}
__attribute__((device)) inline void operator delete[](void*, void*) noexcept {}
#endif
#endif
