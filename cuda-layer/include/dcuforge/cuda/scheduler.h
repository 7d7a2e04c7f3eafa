// Lets the lanes of a wavefront take turns, as CUDA's threads do.
//
// The IR stage (crates/cuda/src/ir/turns) makes a loop of a kernel that needs it. In each round
// this picks the lanes that run, and they go on to their next pause. Those that are furthest behind
// run first, so lanes rejoin where they would without turns, unless one waits for another.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/marks.h>
#include <dcuforge/cuda/wavefront.h>

#ifdef DCUFORGE_DEVICE_PASS
namespace dcuforge::layer {

// One lane's state. The IR stage sets 64 bytes aside for it.
class Turn {
 public:
  // What a lane waits for, if not for a `Collective`.
  enum : int { nothing = -1, its_next_poll = -2, the_block = -3 };
  static constexpr unsigned nowhere = ~0u;

  __device__ void begin() {
    launched = active_wave_lanes();
    place = nowhere, awaited = nothing, is_answered = false, mask = word = address = 0;
  }
  __device__ void pause(unsigned at, int for_what) {
    place = at, awaited = for_what, gate = nowhere;
  }
  __device__ void go(unsigned to) { gate = to; }
  __device__ bool is_within(unsigned first, unsigned last) const {
    return gate - first <= last - first;
  }
  __device__ void offer(unsigned lanes, int offered, unsigned from) {
    mask = lanes, word = offered, address = from;
  }

  // Before the first pause. All active lanes get one answer, so that a uniform loop stays one.
  __device__ bool has_paused() const { return place != nowhere; }
  __device__ bool is_parted() const { return active_wave_lanes() != launched; }
  __device__ bool misses(unsigned lanes) const {
    const unsigned long long absent = launched & ~active_wave_lanes();
    return absent && wave_ballot(own_half(absent) & lanes);
  }

  // After it. A lane goes on at once if those that it would wait for are with it.
  __device__ bool has_to_join(unsigned at) const {
    return (at >= limit) | ((company & ~active_wave_lanes()) != 0);
  }
  __device__ bool has_to_meet(unsigned lanes) const {
    return own_half(live & ~active_wave_lanes()) & lanes;
  }
  __device__ bool stays_at_barrier() const {
    if (active_wave_lanes() != live) return true;
    __builtin_amdgcn_s_barrier();
    return false;
  }

  // If the lane has paused, its partners may be elsewhere by now.
  __device__ int result(int offered, unsigned from) {
    const int now = exchange(as_new(offered), from);
    const int chosen = is_answered ? word : now;
    is_answered = false;
    return chosen;
  }

  // Picks the lanes of the next round. All that have not returned call it together.
  __device__ void next() {
    live = active_wave_lanes();
    if (wave_ballot(awaited == nothing) != live) {
      pass_barrier();
      pass_meetings();
    }
    const bool polls = awaited == its_next_poll;
    const unsigned long long polling = wave_ballot(polls);
    bool can_run = awaited == nothing || awaited == int(Collective::unmasked);
    if (polling) {
      // On CUDA too, lanes go on past one that polls. Without a mask they cannot name it.
      const bool is_unmasked = awaited == int(Collective::unmasked);
      if (wave_ballot(is_unmasked))
        can_run &= !(is_unmasked & (own_half(polling) != 0) & (place > first_place(polls)));
    } else if (!wave_ballot(can_run)) {
      // The lanes wait for each other at different collectives, which CUDA does not define.
      // The first goes on without the absent lanes, as in a kernel that takes no turns.
      can_run = awaited != the_block;
    }
    const unsigned first = first_place(can_run);
    if (first == nowhere) __builtin_amdgcn_s_sleep(1);
    const bool is_first = can_run & (place == first), polls_again = polls & (place < first);
    gate = is_first | polls_again ? place : nowhere;
    limit = first_place(can_run & !is_first);
    const unsigned long long leading = wave_ballot(is_first), retrying = wave_ballot(polls_again);
    company = polls ? retrying : leading;
  }

 private:
  __device__ static int exchange(int offered, unsigned from) {
    const int shuffled = __builtin_amdgcn_ds_bpermute(from, offered), votes = ballot(offered);
    return from == as_vote ? votes : shuffled;
  }

  __device__ unsigned first_place(bool counts) const {
    unsigned first = nowhere;
    while (const unsigned long long earlier = wave_ballot(counts & (place < first)))
      first = __builtin_amdgcn_readlane(place, __builtin_ctzll(earlier));
    return first;
  }

  // The hardware's barrier counts wavefronts, so it is entered once all lanes wait for it.
  __device__ void pass_barrier() {
    if (wave_ballot(awaited != the_block)) return;
    __builtin_amdgcn_s_barrier();
    awaited = nothing;
  }

  __device__ void pass_meetings() {
    bool has_met = false;
    const bool meets = awaited >= 0 && awaited != int(Collective::unmasked);
    for (unsigned long long pending = wave_ballot(meets); pending;) {
      const int lane = __builtin_ctzll(pending);
      const bool is_alike = (awaited == __builtin_amdgcn_readlane(awaited, lane)) &
                            (mask == __builtin_amdgcn_readlane(mask, lane));
      const unsigned long long alike = wave_ballot(is_alike);
      has_met |= is_alike & !(own_half(live & ~alike) & mask);
      pending &= ~alike;
    }
    if (!wave_ballot(has_met)) return;
    const int received = exchange(word, address);
    if (has_met) is_answered = awaited < int(Collective::sync), word = received, awaited = nothing;
  }

  // Places are numbered in the order of the code. A loop's next round comes after its body.
  unsigned place;
  int awaited;
  unsigned mask, address;
  int word;
  bool is_answered;
  unsigned long long launched;
  // Where the lane goes on in this round, unless it has paused.
  unsigned gate;
  // As this round began: the first place at which lanes were left to wait, the lanes that had not
  // returned, and those that set out with this one.
  unsigned limit;
  unsigned long long live, company;
};
static_assert(sizeof(Turn) <= 64, "");

// The IR stage calls these, and then takes them out of the module. Each gives a number or nothing.
#define DCUFORGE_STEP(Result, name, ...) \
  extern "C"                             \
      __attribute__((used)) DCUFORGE_DEVICE Result dcuforge_turn_##name(Turn* turn, ##__VA_ARGS__)
DCUFORGE_STEP(void, begin) { turn->begin(); }
DCUFORGE_STEP(void, next) { turn->next(); }
DCUFORGE_STEP(void, go, unsigned place) { turn->go(place); }
DCUFORGE_STEP(int, is_within, unsigned first, unsigned last) {
  return turn->is_within(first, last);
}

DCUFORGE_STEP(void, yield, unsigned place) { turn->pause(place, Turn::nothing); }
DCUFORGE_STEP(void, poll, unsigned place) { turn->pause(place, Turn::its_next_poll); }
DCUFORGE_STEP(void, barrier, unsigned place) { turn->pause(place, Turn::the_block); }
DCUFORGE_STEP(void, meet, unsigned place, int kind, unsigned mask, int word, unsigned address) {
  turn->pause(place, kind);
  turn->offer(mask, word, address);
}
DCUFORGE_STEP(int, result, int word, unsigned address) { return turn->result(word, address); }

DCUFORGE_STEP(int, has_odd_rows) { return __builtin_amdgcn_workgroup_size_x() % 32; }
DCUFORGE_STEP(int, has_paused) { return turn->has_paused(); }
DCUFORGE_STEP(int, is_parted) { return turn->is_parted(); }
DCUFORGE_STEP(int, misses_lanes, unsigned mask) { return turn->misses(mask); }
// Another wavefront often ends a wait soon, and a loop that only looks like one ends by itself.
DCUFORGE_STEP(int, stalls, unsigned tries) { return tries > 32 && turn->is_parted(); }

DCUFORGE_STEP(int, has_to_join, unsigned place) { return turn->has_to_join(place); }
DCUFORGE_STEP(int, has_to_meet, unsigned mask) { return turn->has_to_meet(mask); }
DCUFORGE_STEP(int, stays_at_barrier) { return turn->stays_at_barrier(); }
#undef DCUFORGE_STEP

}  // namespace dcuforge::layer
#endif
