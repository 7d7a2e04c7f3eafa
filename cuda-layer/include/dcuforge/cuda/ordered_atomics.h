// nvcc's built-in atomics, which name an order and a scope.
// Each acts for the whole system, which includes every other scope.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/extremes.h>
#include <dcuforge/cuda/update.h>

// The orders have the values of the compiler's own.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define DCUFORGE_ORDERED(Result, name, ...)                              \
  template <class Value>                                                 \
  DCUFORGE_DEVICE Result __nv_atomic_##name(Value* address, __VA_ARGS__, \
                                            int = __NV_THREAD_SCOPE_SYSTEM)
#define DCUFORGE_BARE std::remove_cv_t<Value>
#define DCUFORGE_FETCH(name, ...)                                                 \
  DCUFORGE_ORDERED(DCUFORGE_BARE, fetch_##name, DCUFORGE_BARE value, int order) { \
    return __VA_ARGS__;                                                           \
  }                                                                               \
  DCUFORGE_ORDERED(void, name, DCUFORGE_BARE value, int order) {                  \
    __nv_atomic_fetch_##name(address, value, order);                              \
  }
#define DCUFORGE_BUILT_IN(name) DCUFORGE_FETCH(name, __atomic_fetch_##name(address, value, order))
// clang has these for floats only from release 17 on.
#define DCUFORGE_EXTREME(name)                                  \
  DCUFORGE_FETCH(name, dcuforge::layer::update(                 \
                           const_cast<DCUFORGE_BARE*>(address), \
                           [=](DCUFORGE_BARE old) { return (name)(old, value); }, order))
DCUFORGE_BUILT_IN(add)
DCUFORGE_BUILT_IN(sub)
DCUFORGE_BUILT_IN(and)
DCUFORGE_BUILT_IN(or)
DCUFORGE_BUILT_IN(xor)
DCUFORGE_EXTREME(min)
DCUFORGE_EXTREME(max)

DCUFORGE_ORDERED(void, load, DCUFORGE_BARE* result, int order) {
  __atomic_load(address, result, order);
}
DCUFORGE_ORDERED(DCUFORGE_BARE, load_n, int order) { return __atomic_load_n(address, order); }
DCUFORGE_ORDERED(void, store, DCUFORGE_BARE* value, int order) {
  __atomic_store(address, value, order);
}
DCUFORGE_ORDERED(void, store_n, DCUFORGE_BARE value, int order) {
  __atomic_store_n(address, value, order);
}
DCUFORGE_ORDERED(void, exchange, DCUFORGE_BARE* value, DCUFORGE_BARE* old, int order) {
  __atomic_exchange(address, value, old, order);
}
DCUFORGE_ORDERED(DCUFORGE_BARE, exchange_n, DCUFORGE_BARE value, int order) {
  return __atomic_exchange_n(address, value, order);
}
DCUFORGE_ORDERED(bool, compare_exchange, DCUFORGE_BARE* expected, DCUFORGE_BARE* value, bool,
                 int on_success, int on_failure) {
  return __atomic_compare_exchange(address, expected, value, false, on_success, on_failure);
}
DCUFORGE_ORDERED(bool, compare_exchange_n, DCUFORGE_BARE* expected, DCUFORGE_BARE value, bool,
                 int on_success, int on_failure) {
  return __atomic_compare_exchange_n(address, expected, value, false, on_success, on_failure);
}
DCUFORGE_DEVICE void __nv_atomic_thread_fence(int order, int = __NV_THREAD_SCOPE_SYSTEM) {
  __atomic_thread_fence(order);
}

#undef DCUFORGE_EXTREME
#undef DCUFORGE_BUILT_IN
#undef DCUFORGE_FETCH
#undef DCUFORGE_BARE
#undef DCUFORGE_ORDERED
