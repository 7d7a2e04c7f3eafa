// OpenMP 3.1's routines, for sources with kernels. They run on GNU's runtime, so the locks have the
// sizes that it gives them.
#pragma once
#include "../omp.h"

typedef struct {
  int state;
} omp_lock_t;
typedef struct {
  void* state[2];
} omp_nest_lock_t;
typedef enum omp_sched_t {
  omp_sched_static = 1,
  omp_sched_dynamic,
  omp_sched_guided,
  omp_sched_auto
} omp_sched_t;

extern "C" {
void omp_set_dynamic(int) noexcept;
int omp_get_dynamic() noexcept;
void omp_set_nested(int) noexcept;
int omp_get_nested() noexcept;
void omp_set_schedule(omp_sched_t, int) noexcept;
void omp_get_schedule(omp_sched_t*, int*) noexcept;
int omp_get_thread_limit() noexcept;
void omp_set_max_active_levels(int) noexcept;
int omp_get_max_active_levels() noexcept;
int omp_get_level() noexcept;
int omp_get_active_level() noexcept;
int omp_get_ancestor_thread_num(int) noexcept;
int omp_get_team_size(int) noexcept;
int omp_in_final() noexcept;
double omp_get_wtime() noexcept;
double omp_get_wtick() noexcept;

void omp_init_lock(omp_lock_t*) noexcept;
void omp_destroy_lock(omp_lock_t*) noexcept;
void omp_set_lock(omp_lock_t*) noexcept;
void omp_unset_lock(omp_lock_t*) noexcept;
int omp_test_lock(omp_lock_t*) noexcept;
void omp_init_nest_lock(omp_nest_lock_t*) noexcept;
void omp_destroy_nest_lock(omp_nest_lock_t*) noexcept;
void omp_set_nest_lock(omp_nest_lock_t*) noexcept;
void omp_unset_nest_lock(omp_nest_lock_t*) noexcept;
int omp_test_nest_lock(omp_nest_lock_t*) noexcept;
}
