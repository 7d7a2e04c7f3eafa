// The kinds of memory, and copies and fills of one, two and three dimensions.
#include <cstdint>
#include <cstdio>

#define CHECK(call) \
  if (cudaError_t status = (call)) printf("line %d: %s\n", __LINE__, cudaGetErrorName(status))

__constant__ int weights[4];
__device__ int total;
__managed__ int visits = 5;

__global__ void weigh(int* values) {
  atomicAdd(&total, values[threadIdx.x] *= weights[threadIdx.x]);
  atomicAdd(&visits, 1);
}

void describe(const void* memory) {
  cudaPointerAttributes found;
  CHECK(cudaPointerGetAttributes(&found, memory));
  printf("type %d, on the device %d\n", found.type, found.devicePointer != nullptr);
}

void kinds_and_symbols() {
  int plain[4] = {1, 2, 3, 4}, *device, *pinned, *managed, sum;
  size_t bytes;
  CHECK(cudaMalloc(&device, sizeof plain));
  CHECK(cudaMallocHost(&pinned, sizeof plain));
  CHECK(cudaMallocManaged(&managed, sizeof plain));
  for (int* memory : {plain, device + 1, pinned, managed}) describe(memory);
  CHECK(cudaMemcpyToSymbol(weights, plain, sizeof plain));
  CHECK(cudaMemcpyToSymbol(weights, plain, sizeof(int), 3 * sizeof(int)));
  CHECK(cudaMemcpy(device, plain, sizeof plain, cudaMemcpyDefault));
  weigh<<<1, 4, 0, cudaStreamPerThread>>>(device);
  CHECK(cudaStreamSynchronize(cudaStreamPerThread));
  CHECK(cudaMemcpyPeer(managed, 0, device, 0, sizeof plain));
  CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  CHECK(cudaGetSymbolSize(&bytes, weights));
  CHECK(cudaDeviceSynchronize());
  printf("%d %d, total %d, visits %d, %zu bytes\n", managed[2], managed[3], sum, visits, bytes);
  CHECK(cudaFreeHost(pinned));
}

void boxes() {
  unsigned char box[2][3][4], part[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}};
  cudaPitchedPtr device;
  CHECK(cudaMalloc3D(&device, make_cudaExtent(4, 3, 2)));
  CHECK(cudaMemset3D(device, 9, make_cudaExtent(4, 3, 2)));
  CHECK(cudaMemset2DAsync(device.ptr, device.pitch, 0, 1, 4));
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(part, 2, 2, 2);
  copy.dstPtr = device;
  copy.dstPos = make_cudaPos(2, 1, 0);
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  CHECK(cudaMemcpy2D(box, 4, device.ptr, device.pitch, 4, 6, cudaMemcpyDeviceToHost));
  for (auto& slice : box)
    for (auto& row : slice) printf("%d%d%d%d\n", row[0], row[1], row[2], row[3]);
}

void pools() {
  cudaMemPool_t pool;
  uint64_t threshold = 1 << 20, read = 0;
  int *memory, value;
  CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &read));
  CHECK(cudaMallocAsync(&memory, sizeof value, pool, cudaStreamLegacy));
  CHECK(cudaMemsetAsync(memory, 1, sizeof value));
  CHECK(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost));
  CHECK(cudaFreeAsync(memory, 0));
  printf("threshold %d, value %x\n", read == threshold, value);
}

int main() {
  kinds_and_symbols();
  boxes();
  pools();
}
