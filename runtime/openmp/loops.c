// Shares out the loops of clang's objects that have a static schedule. clang counts each from `lower` in steps of one.
#include <stdint.h>

void GOMP_barrier(void);
int omp_get_thread_num(void);
int omp_get_num_threads(void);

#define WITHOUT_MODIFIERS 0xffff
#define NO_CHUNK_SIZE 34

#define STATIC_INIT(suffix, Index, Step)                                                                       \
  void dcuforge__kmpc_for_static_init_##suffix(void* place, int id, int schedule, int* is_last, Index* lower, \
                                               Index* upper, Step* stride, Step step, Step asked) {           \
    uint64_t count = (uint64_t)(*upper - *lower) + 1, threads = omp_get_num_threads();                        \
    uint64_t thread = omp_get_thread_num(), chunk = asked < 1 ? 1 : asked;                                    \
    int has_chunks = (schedule & WITHOUT_MODIFIERS) != NO_CHUNK_SIZE;                                         \
    if (!has_chunks) chunk = (count - 1) / threads + 1;                                                       \
    uint64_t start = thread * chunk < count ? thread * chunk : count;                                         \
    uint64_t end = has_chunks || start + chunk < count ? start + chunk : count;                               \
    *is_last = (count - 1) / chunk % threads == thread;                                                       \
    *stride = chunk * threads;                                                                                \
    *upper = *lower + end - 1;                                                                                \
    *lower += start;                                                                                          \
  }

STATIC_INIT(4, int32_t, int32_t)
STATIC_INIT(4u, uint32_t, int32_t)
STATIC_INIT(8, int64_t, int64_t)
STATIC_INIT(8u, uint64_t, int64_t)

void dcuforge__kmpc_for_static_fini(void* place, int id) {}

void dcuforge__kmpc_barrier(void* place, int id) { GOMP_barrier(); }
