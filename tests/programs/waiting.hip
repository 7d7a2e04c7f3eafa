// Launches for waiting.py to call.
#include <hip/hip_runtime.h>

__global__ void add_when_set(volatile int* flag, int* sum, const int* term) {
  while (*flag == 0) continue;
  *sum = 10 * *sum + *term;
}

extern "C" void launch(int* flag, int* sum, int* term, hipStream_t stream) {
  add_when_set<<<1, 1, 0, stream>>>(flag, sum, term);
}
