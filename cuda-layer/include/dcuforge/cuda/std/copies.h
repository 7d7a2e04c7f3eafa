// cuda::barrier and cuda::pipeline, for a whole block, and the copies that they wait for.
// A copy is made at once.
#pragma once
#include <dcuforge/cuda/marks.h>
#include <dcuforge/cuda/lanes.h>
#include <dcuforge/cuda/memory.h>
#include <dcuforge/cuda/std/atomic.h>

#define DCUFORGE_NEEDS_PARTIAL_BARRIER \
  DCUFORGE_REFUSED("it needs a barrier for a part of a block, and the GPU has none")

namespace cuda {

template <size_t Alignment>
struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  DCUFORGE_ANYWHERE constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
  DCUFORGE_ANYWHERE constexpr operator size_t() const { return value; }
};

enum class async_contract_fulfillment { none, async };

struct NoCompletion {
  __device__ void operator()() const {}
};

// Arriving waits for the others already, so nothing is left for the wait.
template <thread_scope Scope, class Completion = NoCompletion>
class barrier {
  static_assert(Scope == thread_scope_block,
                "cannot keep CUDA's meaning: a barrier must be for one whole block");
  union {
    Completion completion;
  };

 public:
  struct arrival_token {};

  __device__ barrier() {}
  __device__ explicit barrier(ptrdiff_t expected, Completion when_complete = {})
      : completion(when_complete) {
    if (expected != dcuforge::layer::threads_in_block()) __builtin_trap();
  }
  __device__ friend void init(barrier* place, ptrdiff_t expected, Completion when_complete = {}) {
    const barrier made(expected, when_complete);
    __builtin_memcpy(static_cast<void*>(place), &made, sizeof made);
  }

  __device__ arrival_token arrive() {
    __syncthreads();
    if (!::std::is_same<Completion, NoCompletion>::value) {
      if (dcuforge::layer::rank_in_block() == 0) completion();
      __syncthreads();
    }
    return {};
  }
  __device__ void wait(arrival_token&&) const {}
  __device__ void arrive_and_wait() { arrive(); }

  __device__ arrival_token arrive(ptrdiff_t) DCUFORGE_NEEDS_PARTIAL_BARRIER;
  __device__ void arrive_and_drop() DCUFORGE_NEEDS_PARTIAL_BARRIER;
  __device__ void wait_parity(bool) const DCUFORGE_NEEDS_PARTIAL_BARRIER;
};

enum class pipeline_role { producer, consumer };

template <thread_scope Scope, unsigned char Stages>
struct pipeline_shared_state {};

template <thread_scope Scope>
class pipeline {
  bool spans_block;

  __device__ void sync() const {
    if (Scope != thread_scope_thread && spans_block) return __syncthreads();
    dcuforge::layer::order_lanes();
  }

 public:
  __device__ explicit pipeline(bool spans_block) : spans_block(spans_block) {}
  __device__ void producer_acquire() {}
  __device__ void producer_commit() {}
  __device__ void consumer_wait() { sync(); }
  // After this any thread may fill the stage again.
  __device__ void consumer_release() { sync(); }
  __device__ bool quit() DCUFORGE_NEEDS_PARTIAL_BARRIER;
};

DCUFORGE_DEVICE pipeline<thread_scope_thread> make_pipeline() {
  return pipeline<thread_scope_thread>(false);
}

template <class Group, thread_scope Scope, unsigned char Stages>
DCUFORGE_DEVICE pipeline<Scope> make_pipeline(const Group& group,
                                              pipeline_shared_state<Scope, Stages>*) {
  group.sync();
  return pipeline<Scope>(group.size() == dcuforge::layer::threads_in_block());
}

// With threads that only produce, and others that only consume.
template <class Group, thread_scope Scope, unsigned char Stages, class Role>
__device__ pipeline<Scope> make_pipeline(const Group&, pipeline_shared_state<Scope, Stages>*,
                                         Role) DCUFORGE_NEEDS_PARTIAL_BARRIER;

template <unsigned char Prior>
DCUFORGE_DEVICE void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}
template <thread_scope Scope>
DCUFORGE_DEVICE void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<Scope>&) {}

template <class Awaited>
DCUFORGE_DEVICE async_contract_fulfillment memcpy_async(void* target, const void* source,
                                                        size_t bytes, Awaited&) {
  dcuforge::layer::copy_together(target, source, bytes, 0, 1);
  return async_contract_fulfillment::none;
}

template <class Group, class Awaited>
DCUFORGE_DEVICE async_contract_fulfillment memcpy_async(const Group& group, void* target,
                                                        const void* source, size_t bytes,
                                                        Awaited&) {
  dcuforge::layer::copy_together(target, source, bytes, group.thread_rank(), group.size());
  return async_contract_fulfillment::none;
}

#define DCUFORGE_WAITS  \
  DCUFORGE_UNAVAILABLE( \
      "a thread waits here for another, which may be in its own wavefront and then cannot run")
template <thread_scope Scope = thread_scope_system, ptrdiff_t Most = 0>
class DCUFORGE_WAITS counting_semaphore{};
template <thread_scope Scope = thread_scope_system>
class DCUFORGE_WAITS binary_semaphore{};
template <thread_scope Scope = thread_scope_system>
class DCUFORGE_WAITS latch{};

namespace std {
template <ptrdiff_t Most = 0>
class DCUFORGE_WAITS counting_semaphore{};
class DCUFORGE_WAITS binary_semaphore{};
class DCUFORGE_WAITS latch{};
template <class Completion = NoCompletion>
using barrier = cuda::barrier<thread_scope_system, Completion>;
}  // namespace std
#undef DCUFORGE_WAITS

}  // namespace cuda

#undef DCUFORGE_NEEDS_PARTIAL_BARRIER
