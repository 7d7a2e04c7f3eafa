// What the standards leave to the compiler and its OpenMP runtime,
// and programs count on all the same.
#include <omp.h>

#include <cstdio>
#include <string>

std::string registered;
static const bool has_add = (registered += "add ", true);
inline const bool has_relu = (registered += "relu ", true);

static int draws;
static int draw() { return ++draws; }

extern "C" void print_orders() {
  std::printf("initialisers: %s\n", registered.c_str());
  std::printf("arguments: %d %d\n", draw(), draw());
  char owners[11] = {};
#pragma omp parallel for schedule(static) num_threads(4)
  for (int at = 0; at < 10; at++) owners[at] = '0' + omp_get_thread_num();
  std::printf("threads: %s\n", owners);
  std::printf("compiler: %s\n", __VERSION__);
  std::fflush(stdout);
}
