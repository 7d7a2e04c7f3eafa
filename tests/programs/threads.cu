// OpenMP's constructs, in a file that g++ can compile too.
#include <cstdio>
#ifdef _OPENMP
#include <omp.h>
#endif

int main(int count, char**) {
  int threads = 0, singles = 0, masters = 0, locked = 0, sections = 0, last = 0, alone = 0;
  long sum = 0, nested = 0;
  double largest = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    threads++;
#pragma omp single
    singles++;
#pragma omp master
    masters++;
    omp_set_lock(&lock);
    locked += omp_get_thread_num();
    omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp for schedule(dynamic, 7) reduction(+ : sum) lastprivate(last)
    for (int i = 1000; i > 0; i -= 3) sum += last = i;
#pragma omp for schedule(guided) reduction(max : largest) nowait
    for (size_t i = 0; i < 50; i++) largest = largest > i * 0.5 ? largest : i * 0.5;
#pragma omp sections reduction(+ : sections)
    {
#pragma omp section
      sections += 1;
#pragma omp section
      sections += 10;
    }
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 5; i++) {
#pragma omp parallel for schedule(dynamic) if (count > 9) num_threads(5)
      for (int j = 0; j < 9; j++) {
#pragma omp atomic
        nested += i * j + omp_get_num_threads();
      }
    }
  }
#pragma omp parallel if (count > 9)
  alone += omp_get_num_threads() + omp_get_level();
  printf("%d %d %d %d %d %d %d\n", threads, singles, masters, locked, sections, last, alone);
  printf("%ld %ld %g\n", sum, nested, largest);
}
