// Shares out the loops of clang's objects that have a static schedule. clang counts each from
// `lower` in steps of one.
#include <stdint.h>

void GOMP_barrier(void);
int omp_get_thread_num(void);
int omp_get_num_threads(void);

#define WITHOUT_MODIFIERS 0xffff
#define NO_CHUNK_SIZE 34

// A thread's first run of iterations, and the distance to its next.
struct Share {
  uint64_t start, end, stride;
  int has_last;
};

// As GNU's and LLVM's runtimes do it: the first threads get one iteration more.
static struct Share even_share(uint64_t count) {
  uint64_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
  uint64_t least = count / threads, rest = count % threads;
  uint64_t start = thread * least + (thread < rest ? thread : rest);
  uint64_t end = start + least + (thread < rest);
  return (struct Share){start, end, count, start < end && end == count};
}

static struct Share chunked_share(uint64_t count, uint64_t chunk) {
  uint64_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
  uint64_t start = thread * chunk < count ? thread * chunk : count;
  return (struct Share){start, start + chunk, chunk * threads,
                        (count - 1) / chunk % threads == thread};
}

#define STATIC_INIT(suffix, Index, Step)                                                        \
  void dcuforge__kmpc_for_static_init_##suffix(void* place, int id, int schedule, int* is_last, \
                                               Index* lower, Index* upper, Step* stride,        \
                                               Step step, Step chunk) {                         \
    uint64_t count = (uint64_t)(*upper - *lower) + 1;                                           \
    int has_chunks = (schedule & WITHOUT_MODIFIERS) != NO_CHUNK_SIZE;                           \
    struct Share share =                                                                        \
        has_chunks ? chunked_share(count, chunk < 1 ? 1 : chunk) : even_share(count);           \
    *is_last = share.has_last;                                                                  \
    *stride = share.stride;                                                                     \
    *upper = *lower + share.end - 1;                                                            \
    *lower += share.start;                                                                      \
  }

STATIC_INIT(4, int32_t, int32_t)
STATIC_INIT(4u, uint32_t, int32_t)
STATIC_INIT(8, int64_t, int64_t)
STATIC_INIT(8u, uint64_t, int64_t)

void dcuforge__kmpc_for_static_fini(void* place, int id) {}

void dcuforge__kmpc_barrier(void* place, int id) { GOMP_barrier(); }
