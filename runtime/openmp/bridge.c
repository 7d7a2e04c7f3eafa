// Runs the parallel regions of clang's objects through GOMP_parallel, which every OpenMP runtime
// has.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void GOMP_parallel(void (*)(void*), void*, unsigned threads, unsigned flags);
int omp_get_thread_num(void);

#define FOUR(at) at[0], at[1], at[2], at[3]
#define SIXTEEN(at) FOUR((at)), FOUR((at + 4)), FOUR((at + 8)), FOUR((at + 12))
#define SIXTY_FOUR(at) SIXTEEN((at)), SIXTEEN((at + 16)), SIXTEEN((at + 32)), SIXTEEN((at + 48))

#define MAX_CAPTURES 256
#define ALL(at) SIXTY_FOUR(at), SIXTY_FOUR(at + 64), SIXTY_FOUR(at + 128), SIXTY_FOUR(at + 192)
#define TOO_MANY "an OpenMP region shares over 256 variables: build without --host-compiler clang\n"

struct Region {
  void (*body)(int*, int*, ...);
  void* captures[MAX_CAPTURES];
};

// The caller removes arguments from the stack, so the body ignores those that it has no use for.
static void run(void* data) {
  struct Region* region = data;
  void** at = region->captures;
  int thread = omp_get_thread_num();
  region->body(&thread, &thread, ALL(at));
}

// What the next region's `num_threads` asks for. Zero leaves it to the runtime.
static __thread unsigned asked_threads;

void dcuforge__kmpc_push_num_threads(void* place, int id, int threads) { asked_threads = threads; }

void dcuforge__kmpc_fork_call(void* place, int count, void (*body)(int*, int*, ...), ...) {
  if (count > MAX_CAPTURES) {
    fputs(TOO_MANY, stderr);
    abort();
  }
  struct Region region = {body, {0}};
  va_list captures;
  va_start(captures, body);
  for (int index = 0; index < count; index++) region.captures[index] = va_arg(captures, void*);
  va_end(captures);
  unsigned threads = asked_threads;
  asked_threads = 0;
  GOMP_parallel(run, &region, threads, 0);
}

int dcuforge__kmpc_global_thread_num(void* place) { return omp_get_thread_num(); }
