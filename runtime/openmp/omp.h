// What torch's headers use of OpenMP. A file that needs more fails to compile, and goes to the
// toolchain's g++.
#pragma once
extern "C" {
int omp_get_thread_num() noexcept;
int omp_get_num_threads() noexcept;
int omp_get_max_threads() noexcept;
int omp_get_num_procs() noexcept;
int omp_in_parallel() noexcept;
void omp_set_num_threads(int) noexcept;
}
