// Further constructs of clang's objects on GNU's runtime, for sources that g++ cannot compile since
// they have kernels. Tasks and `ordered` are not here, and fail the link.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void GOMP_barrier(void);
void GOMP_parallel_start(void (*)(void*), void*, unsigned threads);
void GOMP_parallel_end(void);
void GOMP_critical_name_start(void**);
void GOMP_critical_name_end(void**);
bool GOMP_single_start(void);
bool GOMP_loop_dynamic_start(long start, long end, long step, long chunk, long* from, long* to);
bool GOMP_loop_dynamic_next(long* from, long* to);
void GOMP_loop_end_nowait(void);
int omp_get_thread_num(void);
int omp_get_level(void);

#define KMPC(name) dcuforge__kmpc_##name

void KMPC(push_num_threads)(void* place, int id, int threads);

// A team of one has no other thread that would run a function.
void KMPC(serialized_parallel)(void* place, int id) {
  KMPC(push_num_threads)(place, id, 0);
  GOMP_parallel_start(0, 0, 1);
}

void KMPC(end_serialized_parallel)(void* place, int id) { GOMP_parallel_end(); }
void KMPC(push_proc_bind)(void* place, int id, int policy) {}

// clang gives each name a lock that is zeroed and large enough for GNU's.
void KMPC(critical)(void* place, int id, void** lock) { GOMP_critical_name_start(lock); }
void KMPC(end_critical)(void* place, int id, void** lock) { GOMP_critical_name_end(lock); }

int KMPC(single)(void* place, int id) { return GOMP_single_start(); }
void KMPC(end_single)(void* place, int id) {}
int KMPC(master)(void* place, int id) { return omp_get_thread_num() == 0; }
void KMPC(end_master)(void* place, int id) {}
void KMPC(flush)(void* place) { __sync_synchronize(); }

#define THREAD_COMBINES_ITS_OWN 1

int KMPC(reduce_nowait)(void* place, int id, int count, size_t size, void* data, void* combine,
                        void** lock) {
  GOMP_critical_name_start(lock);
  return THREAD_COMBINES_ITS_OWN;
}

int KMPC(reduce)(void* place, int id, int count, size_t size, void* data, void* combine,
                 void** lock) {
  return KMPC(reduce_nowait)(place, id, count, size, data, combine, lock);
}

void KMPC(end_reduce_nowait)(void* place, int id, void** lock) { GOMP_critical_name_end(lock); }

void KMPC(end_reduce)(void* place, int id, void** lock) {
  GOMP_critical_name_end(lock);
  GOMP_barrier();
}

// A loop whose chunks are handed out as threads ask. clang counts it in steps of one.
struct Loop {
  long start, end, chunk;
  bool has_begun;
};

#define MAX_LEVELS 32

static struct Loop* loop_of_this_level(void) {
  static __thread struct Loop loops[MAX_LEVELS];
  int level = omp_get_level();
  if (level >= MAX_LEVELS) {
    fputs("OpenMP regions with a dynamic schedule are nested over 31 deep\n", stderr);
    abort();
  }
  return &loops[level];
}

static bool next_chunk(struct Loop* loop, long* from, long* to) {
  bool has_one = loop->has_begun
                     ? GOMP_loop_dynamic_next(from, to)
                     : GOMP_loop_dynamic_start(loop->start, loop->end, 1, loop->chunk, from, to);
  loop->has_begun = true;
  if (!has_one) GOMP_loop_end_nowait();
  return has_one;
}

#define DISPATCH(suffix, Index, Step)                                                             \
  void KMPC(dispatch_init_##suffix)(void* place, int id, int schedule, Index lower, Index upper,  \
                                    Step step, Step chunk) {                                      \
    *loop_of_this_level() = (struct Loop){lower, (long)upper + 1, chunk < 1 ? 1 : chunk};         \
  }                                                                                               \
  int KMPC(dispatch_next_##suffix)(void* place, int id, int* is_last, Index* lower, Index* upper, \
                                   Step* step) {                                                  \
    struct Loop* loop = loop_of_this_level();                                                     \
    long from, to;                                                                                \
    if (!next_chunk(loop, &from, &to)) return 0;                                                  \
    *lower = from;                                                                                \
    *upper = to - 1;                                                                              \
    *step = 1;                                                                                    \
    *is_last = to == loop->end;                                                                   \
    return 1;                                                                                     \
  }

DISPATCH(4, int32_t, int32_t)
DISPATCH(4u, uint32_t, int32_t)
DISPATCH(8, int64_t, int64_t)
DISPATCH(8u, uint64_t, int64_t)

void KMPC(dispatch_deinit)(void* place, int id) {}
