// cuda::pipeline. A copy is made at once, so only threads are waited for.
#pragma once
#include <dcuforge/cuda/std/barrier.h>

#ifdef DCUFORGE_GPU_COMPILER
#include <dcuforge/cuda/collectives.h>
#endif

namespace dcuforge::layer {

// The threads of a pipeline, if they can meet with no barrier in memory. Where each of them
// produces and consumes, meeting at every wait and release keeps all the order that is needed.
class Meeting {
 public:
  Meeting() = default;
  template <class Group>
  DCUFORGE_ANYWHERE Meeting(const Group& group, cuda::thread_scope scope) {
#ifdef DCUFORGE_DEVICE_PASS
    if (scope == cuda::thread_scope_block) find(group, 0);
#endif
  }

  DCUFORGE_ANYWHERE bool is_possible() const { return span != Span::other; }
  DCUFORGE_ANYWHERE void hold() const {
#ifdef DCUFORGE_DEVICE_PASS
    if (span == Span::lanes) return sync_lanes(mask);
    __syncthreads();
#endif
  }

 private:
#ifdef DCUFORGE_DEVICE_PASS
  template <class Group>
  __device__ auto find(const Group& group, int) -> decltype(void(group.lanes())) {
    span = Span::lanes, mask = group.lanes();
  }
  template <class Group>
  __device__ void find(const Group& group, long) {
    if (group.size() == threads_in_block()) span = Span::block;
  }
#endif

  enum class Span { lanes, block, other } span = Span::other;
  unsigned mask = 0;
};

template <cuda::thread_scope Scope>
struct Stage {
  cuda::barrier<Scope> filled, emptied;
};

}  // namespace dcuforge::layer

namespace cuda {

enum class pipeline_role { producer, consumer };

template <thread_scope Scope, uint8_t Stages>
struct pipeline_shared_state {
  dcuforge::layer::Stage<Scope> stages[Stages];
  // Those that have not quit.
  atomic<unsigned, Scope> members;
  atomic<unsigned, Scope> producers;
};

template <thread_scope Scope>
class pipeline {
 public:
  // All of the group's threads make it together. Only the first one's counts are read.
  template <class Group, uint8_t Stages>
  DCUFORGE_ANYWHERE pipeline(const Group& group, pipeline_shared_state<Scope, Stages>& state,
                             size_t producers, size_t consumers,
                             dcuforge::layer::Meeting meeting = {})
      : stages(state.stages), members(&state.members), stage_count(Stages), meeting(meeting) {
    if (group.thread_rank() == 0) {
      members->store(group.size(), memory_order_relaxed);
      for (unsigned at = 0; at < Stages && !meeting.is_possible(); ++at) {
        init(&stages[at].filled, producers);
        init(&stages[at].emptied, consumers);
      }
    }
    group.sync();
  }
  DCUFORGE_ANYWHERE pipeline(pipeline&& other)
      : stages(other.stages),
        members(other.members),
        stage_count(other.stage_count),
        meeting(other.meeting),
        producing(other.producing),
        consuming(other.consuming) {
    other.members = nullptr;
  }
  DCUFORGE_ANYWHERE ~pipeline() {
    if (members) quit();
  }

  // Whether this thread was the last.
  DCUFORGE_ANYWHERE bool quit() {
    const bool is_last = members->fetch_sub(1, memory_order_acq_rel) == 1;
    members = nullptr;
    return is_last;
  }

  // In the first lap, the phase before the first counts as complete.
  DCUFORGE_ANYWHERE void producer_acquire() {
    if (!meeting.is_possible()) stages[producing.stage].emptied.wait_parity(!producing.parity);
  }
  DCUFORGE_ANYWHERE void producer_commit() {
    if (!meeting.is_possible()) leave(producing).filled.arrive();
  }
  DCUFORGE_ANYWHERE void consumer_wait() {
    if (meeting.is_possible()) return meeting.hold();
    stages[consuming.stage].filled.wait_parity(consuming.parity);
  }
  DCUFORGE_ANYWHERE void consumer_release() {
    if (meeting.is_possible()) return meeting.hold();
    leave(consuming).emptied.arrive();
  }

  template <class Duration>
  DCUFORGE_ANYWHERE bool consumer_wait_for(const Duration& limit) {
    if (meeting.is_possible()) return meeting.hold(), true;
    return stages[consuming.stage].filled.try_wait_parity_for(consuming.parity, limit);
  }
  template <class Time>
  DCUFORGE_ANYWHERE bool consumer_wait_until(const Time& deadline) {
    return consumer_wait_for(dcuforge::layer::time_left(deadline));
  }

 private:
  using Stage = dcuforge::layer::Stage<Scope>;
  struct Place {
    unsigned stage = 0;
    // Of the lap.
    bool parity = false;
  };

  DCUFORGE_ANYWHERE Stage& leave(Place& place) {
    Stage& left = stages[place.stage];
    if (++place.stage == stage_count) place.stage = 0, place.parity = !place.parity;
    return left;
  }

  Stage* stages;
  atomic<unsigned, Scope>* members;
  unsigned stage_count;
  dcuforge::layer::Meeting meeting;
  Place producing, consuming;
};

template <>
class pipeline<thread_scope_thread> {
 public:
  DCUFORGE_ANYWHERE bool quit() { return true; }
  DCUFORGE_ANYWHERE void producer_acquire() {}
  DCUFORGE_ANYWHERE void producer_commit() {}
  DCUFORGE_ANYWHERE void consumer_wait() {}
  DCUFORGE_ANYWHERE void consumer_release() {}
  template <class Duration>
  DCUFORGE_ANYWHERE bool consumer_wait_for(const Duration&) {
    return true;
  }
  template <class Time>
  DCUFORGE_ANYWHERE bool consumer_wait_until(const Time&) {
    return true;
  }
};

DCUFORGE_ANYWHERE pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Scope, uint8_t Stages>
DCUFORGE_ANYWHERE pipeline<Scope> make_pipeline(const Group& group,
                                                pipeline_shared_state<Scope, Stages>* state) {
  return {group, *state, size_t(group.size()), size_t(group.size()), {group, Scope}};
}

template <class Group, thread_scope Scope, uint8_t Stages>
DCUFORGE_ANYWHERE pipeline<Scope> make_pipeline(const Group& group,
                                                pipeline_shared_state<Scope, Stages>* state,
                                                size_t producers) {
  return {group, *state, producers, size_t(group.size() - producers)};
}

template <class Group, thread_scope Scope, uint8_t Stages>
DCUFORGE_ANYWHERE pipeline<Scope> make_pipeline(const Group& group,
                                                pipeline_shared_state<Scope, Stages>* state,
                                                pipeline_role role) {
  if (group.thread_rank() == 0) state->producers.store(0, memory_order_relaxed);
  group.sync();
  if (role == pipeline_role::producer) state->producers.fetch_add(1, memory_order_relaxed);
  group.sync();
  return make_pipeline(group, state, state->producers.load(memory_order_relaxed));
}

template <uint8_t Prior>
DCUFORGE_ANYWHERE void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}
template <thread_scope Scope>
DCUFORGE_ANYWHERE void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<Scope>&) {
  atomic_thread_fence(memory_order_release, Scope);
}

}  // namespace cuda
