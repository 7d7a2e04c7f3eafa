// Stops the build of a program that is sure to launch with too much shared memory. A known size is
// not enough: the launch may be the variant that a test of the device's limit never chooses.
// A variable of this file is a constant to the optimizer if no code that it keeps sets it.
#pragma once
#pragma GCC system_header

#define DCUFORGE_MOST_SHARED 65536

// Whether the file asks for a limit or for the last error, and so may choose another way.
static int dcuforge_may_adapt __attribute__((unused));
static int dcuforge_launches_too_much __attribute__((unused));

static __inline__ __attribute__((always_inline)) void dcuforge_note_size(size_t shared_bytes) {
  if (__builtin_constant_p(shared_bytes) && shared_bytes > DCUFORGE_MOST_SHARED)
    dcuforge_launches_too_much = 1;
}

static __inline__ __attribute__((always_inline)) int dcuforge_is_bound_to_fail(void) {
  return __builtin_constant_p(dcuforge_may_adapt) &&
         !__builtin_constant_p(dcuforge_launches_too_much);
}
