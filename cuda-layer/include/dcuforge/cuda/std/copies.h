// cuda::memcpy_async. A copy is made at once.
#pragma once
#include <dcuforge/cuda/std/barrier.h>

#ifdef DCUFORGE_GPU_COMPILER
#include <dcuforge/cuda/memory.h>
#endif

namespace dcuforge::layer {

DCUFORGE_ANYWHERE void copy_share(void* target, const void* source, size_t bytes, size_t rank,
                                  size_t threads) {
#ifdef DCUFORGE_DEVICE_PASS
  copy_together(target, source, bytes, rank, threads);
#else
  if (rank == 0) __builtin_memcpy(target, source, bytes);
#endif
}

}  // namespace dcuforge::layer

namespace cuda {

template <size_t Alignment>
struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  DCUFORGE_ANYWHERE constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
  DCUFORGE_ANYWHERE constexpr operator size_t() const { return value; }
};

enum class async_contract_fulfillment { none, async };

template <class Awaited>
DCUFORGE_ANYWHERE async_contract_fulfillment memcpy_async(void* target, const void* source,
                                                          size_t bytes, Awaited&) {
  dcuforge::layer::copy_share(target, source, bytes, 0, 1);
  return async_contract_fulfillment::none;
}

template <class Group, class Awaited>
DCUFORGE_ANYWHERE async_contract_fulfillment memcpy_async(const Group& group, void* target,
                                                          const void* source, size_t bytes,
                                                          Awaited&) {
  dcuforge::layer::copy_share(target, source, bytes, group.thread_rank(), group.size());
  return async_contract_fulfillment::none;
}

#ifdef DCUFORGE_GPU_COMPILER
namespace device {

DCUFORGE_DEVICE async_contract_fulfillment memcpy_async_tx(void* target, const void* source,
                                                           size_t bytes,
                                                           barrier<thread_scope_block>& awaited) {
  using dcuforge::layer::Mbarrier;
  memcpy_async(target, source, bytes, awaited);
  Mbarrier::take(&awaited, Mbarrier::completed_bytes(bytes));
  return async_contract_fulfillment::async;
}

}  // namespace device
#endif

}  // namespace cuda
