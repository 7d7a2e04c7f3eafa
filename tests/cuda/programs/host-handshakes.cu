// Kernels that wait for the host or for each other, and the work that is queued behind them.
#include <cuda_runtime.h>
#include <cstdio>
#include <thread>

__global__ void await(volatile int* flag, int* out, int value) {
  while (*flag == 0) {
  }
  *out = value;
}

__global__ void append(int* out, int digit) { *out = 10 * *out + digit; }

// Answers each number of the other side with one of its own.
__global__ void reply(volatile int* heard, volatile int* said, int first, int last) {
  for (int number = first; number <= last; number += 2) {
    if (threadIdx.x == 0)
      while (*heard != number - 1) {
      }
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) *said = number;
  }
}

// The last block waits for the host, and each other one for the next.
__global__ void chain(volatile int* flag, int* links) {
  if (threadIdx.x != 0) return;
  int next;
  do next = blockIdx.x + 1 == gridDim.x ? *flag : atomicAdd(links + blockIdx.x + 1, 0);
  while (next == 0);
  atomicExch(links + blockIdx.x, next + 1);
}

__global__ void work_until(volatile int* stop, volatile int* beats) {
  while (*stop == 0) *beats = *beats + 1;
}

volatile int* pinned;
int* card;
cudaStream_t first, second, blocking;
cudaEvent_t before, after;

int* word(int index) { return const_cast<int*>(pinned) + index; }
const char* state(cudaError_t status) { return cudaGetErrorName(status) + sizeof "cuda" - 1; }

int fetched(int index) {
  int value;
  cudaMemcpy(&value, card + index, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void reset() {
  cudaDeviceSynchronize();
  for (int index = 0; index < 8; ++index) pinned[index] = 0;
  cudaMemset(card, 0, 128 * sizeof(int));
  cudaDeviceSynchronize();
}

// CUDA loads a kernel at its first launch, and waits for all others to do so.
void load_kernels() {
  pinned[0] = 1;
  await<<<1, 1>>>(pinned, card, 0);
  append<<<1, 1>>>(card, 0);
  reply<<<1, 1>>>(pinned, pinned, 1, 0);
  chain<<<1, 1>>>(pinned, card);
  work_until<<<1, 1>>>(pinned, pinned);
}

void queries() {
  float time;
  cudaEventRecord(before, first);
  await<<<1, 1, 0, first>>>(pinned, card, 1);
  cudaEventRecord(after, first);
  cudaEventSynchronize(before);
  printf("stream %s, ", state(cudaStreamQuery(first)));
  printf("event %s, ", state(cudaEventQuery(after)));
  printf("time %s, ", state(cudaEventElapsedTime(&time, before, after)));
  printf("last %s, ", state(cudaGetLastError()));
  printf("legacy %s, unwritten %d\n", state(cudaStreamQuery(0)), fetched(0));
  pinned[0] = 1;
  while (cudaEventQuery(after) == cudaErrorNotReady) continue;
  printf("then %s, %d\n", state(cudaEventElapsedTime(&time, before, after)), fetched(0));
}

void legacy_and_blocking() {
  await<<<1, 1, 0, blocking>>>(pinned, card, 1);
  printf("legacy after blocking %s, ", state(cudaStreamQuery(0)));
  append<<<1, 1>>>(card, 2);
  cudaMemcpy(card + 1, card, sizeof(int), cudaMemcpyDeviceToDevice);
  cudaMemset(card, 0, sizeof(int));
  append<<<1, 1, 0, cudaStreamPerThread>>>(card + 1, 3);
  pinned[0] = 1;
  printf("%d, ", fetched(1));
  await<<<1, 1>>>(pinned + 1, card, 1);
  printf("blocking after legacy %s\n", state(cudaStreamQuery(blocking)));
  pinned[1] = 1;
}

void queued_work() {
  int pageable = 7, *scratch;
  cudaMallocAsync(&scratch, sizeof(int), first);
  await<<<1, 1, 0, first>>>(pinned, card, 1);
  for (int digit = 2; digit < 5; ++digit) append<<<1, 1, 0, first>>>(card, digit);
  cudaMemcpyAsync(word(1), card, sizeof(int), cudaMemcpyDeviceToHost, first);
  cudaLaunchHostFunc(first, [](void*) { pinned[2] = pinned[1] + 1; }, nullptr);
  cudaMemcpyAsync(scratch, word(2), sizeof(int), cudaMemcpyHostToDevice, first);
  cudaMemcpyAsync(card + 1, scratch, sizeof(int), cudaMemcpyDeviceToDevice, first);
  cudaFreeAsync(scratch, first);
  cudaMemsetAsync(card, 0, 1, first);
  cudaMemcpyAsync(card + 2, &pageable, sizeof(int), cudaMemcpyHostToDevice, first);
  pageable = 8;
  cudaEventRecord(after, first);
  cudaStreamWaitEvent(second, after);
  append<<<1, 1, 0, second>>>(card + 1, 6);
  printf("queued %d %d %s, ", pinned[1], pinned[2], state(cudaStreamQuery(second)));
  pinned[0] = 1;
  cudaMemcpyAsync(&pageable, card + 1, sizeof(int), cudaMemcpyDeviceToHost, second);
  printf("then %d %d %d\n", pageable, fetched(0), fetched(2));
}

void released_by_another_stream() {
  pinned[0] = 1;
  for (int way = 0; way < 3; ++way) {
    await<<<1, 1, 0, first>>>(card + way, card + 4 + way, 40 + way);
    if (way == 0) cudaMemcpyAsync(card, word(0), sizeof(int), cudaMemcpyHostToDevice, second);
    if (way == 1) cudaMemsetAsync(card + 1, 1, sizeof(int), second);
    if (way == 2) append<<<1, 1, 0, second>>>(card + 2, 1);
    cudaStreamSynchronize(first);
  }
  printf("released %d %d %d\n", fetched(4), fetched(5), fetched(6));
}

void conversations() {
  reply<<<1, 256, 0, first>>>(pinned, pinned + 1, 1, 41);
  for (int number = 2; number <= 40; number += 2) {
    while (pinned[1] != number - 1) continue;
    pinned[0] = number;
  }
  reply<<<1, 96, 0, first>>>(card, card + 1, 1, 201);
  reply<<<1, 1, 0, second>>>(card + 1, card, 2, 202);
  cudaDeviceSynchronize();
  printf("with the host %d, with a kernel %d %d\n", pinned[1], fetched(1), fetched(0));
}

void many_blocks_and_an_allocation() {
  int* fresh;
  chain<<<100, 64>>>(pinned, card);
  cudaMalloc(&fresh, 1 << 20);
  std::thread helper([] { pinned[0] = 5; });
  printf("chain %d\n", fetched(0));
  helper.join();
  cudaFree(fresh);
}

void stopped_by_the_host() {
  work_until<<<1, 1>>>(pinned, pinned + 1);
  while (pinned[1] < 10000) continue;
  pinned[0] = 1;
  printf("stopped %s\n", state(cudaDeviceSynchronize()));
}

int main() {
  cudaMallocHost((void**)&pinned, 8 * sizeof(int));
  cudaMalloc(&card, 128 * sizeof(int));
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  for (auto part :
       {load_kernels, queries, legacy_and_blocking, queued_work, released_by_another_stream,
        conversations, many_blocks_and_an_allocation, stopped_by_the_host}) {
    reset();
    part();
    fflush(stdout);
  }
  return cudaGetLastError();
}
