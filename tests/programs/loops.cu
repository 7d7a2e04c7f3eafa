// Each iteration of an OpenMP loop runs once, whatever its type, schedule and length.
// `lastprivate` has the last.
#include <cuda_runtime.h>

#include <cstdint>
#include <vector>

extern "C" int omp_get_thread_num() noexcept;

__global__ void beside() {}

template <class Index>
int wrong_in(Index count) {
  std::vector<int> whole(count), chunked(count);
  Index last = 0, last_chunked = 0;
#pragma omp parallel
  {
#pragma omp for lastprivate(last)
    for (Index at = 0; at < count; at++) whole[last = at] += 1 + omp_get_thread_num();
#pragma omp for schedule(static, 4) lastprivate(last_chunked)
    for (Index at = 0; at < count; at++) chunked[last_chunked = at] += 1 + omp_get_thread_num();
  }
  int wrong = count > 0 && (last != count - 1 || last_chunked != count - 1);
  // The specification gives the chunks to the three threads in turn.
  for (Index at = 0; at < count; at++) wrong += chunked[at] != 1 + at / 4 % 3;
  // With no chunk size, libgomp and libomp both give the first threads one iteration more.
  Index first = count / 3 + (count % 3 > 0), second = first + count / 3 + (count % 3 > 1);
  for (Index at = 0; at < count; at++) wrong += whole[at] != 1 + (at >= first) + (at >= second);
  return wrong;
}

extern "C" int wrong_loops() {
  int wrong = 0;
  for (int count = 0; count < 30; count++) {
    wrong += wrong_in<int32_t>(count) + wrong_in<uint32_t>(count) + wrong_in<int64_t>(count) +
             wrong_in<uint64_t>(count);
  }
  return wrong;
}
