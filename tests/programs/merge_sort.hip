// A sound use of a library function that reads LDS which nothing wrote.
#include <hip/hip_runtime.h>

#include <hipcub/block/block_merge_sort.hpp>

__global__ void sort(int* x) {
  using Sort = hipcub::BlockMergeSort<int, 64, 2>;
  __shared__ Sort::TempStorage storage;
  int keys[] = {128 - 2 * int(threadIdx.x), 127 - 2 * int(threadIdx.x)};
  Sort(storage).Sort(keys, [](int a, int b) { return a < b; });
  x[2 * threadIdx.x] = keys[0];
  x[2 * threadIdx.x + 1] = keys[1];
}

int main() {
  int* x;
  if (hipMallocManaged(&x, 128 * sizeof(int))) return 9;
  sort<<<1, 64>>>(x);
  if (hipDeviceSynchronize()) return 9;
  printf("%d %d\n", x[0], x[127]);
}
