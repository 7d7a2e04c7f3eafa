// Times four jobs on the card, and as plain C++ on one core. Prints: job, the card's seconds, the core's seconds.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <hipcub/hipcub.hpp>
#include <numeric>
#include <random>
#include <vector>

constexpr int ELEMENTS = 1 << 24, KEYS = 1 << 21, SIDE = 512, TILE = 16, BLOCK = 256;

__global__ void scale_and_add(float* y, const float* x) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  y[i] = 2 * x[i] + y[i];
}

__global__ void sum(float* total, const float* x) {
  __shared__ float partial[BLOCK];
  float own = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < ELEMENTS; i += gridDim.x * BLOCK) own += x[i];
  partial[threadIdx.x] = own;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

__global__ void multiply(float* c, const float* a, const float* b) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float total = 0;
  for (int start = 0; start < SIDE; start += TILE) {
    left[y][x] = a[row * SIDE + start + x];
    right[y][x] = b[(start + y) * SIDE + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) total += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * SIDE + column] = total;
}

void radix_sort(std::vector<unsigned>& keys) {
  std::vector<unsigned> other(keys.size());
  for (int shift = 0; shift < 32; shift += 8, keys.swap(other)) {
    size_t starts[257] = {};
    for (unsigned key : keys) starts[(key >> shift & 255) + 1]++;
    for (int digit = 0; digit < 256; digit++) starts[digit + 1] += starts[digit];
    for (unsigned key : keys) other[starts[key >> shift & 255]++] = key;
  }
}

template <class Work>
double best_seconds(Work work) {
  double best = 1e9;
  for (int turn = 0; turn < 3; turn++) {
    auto start = std::chrono::steady_clock::now();
    work();
    if (hipDeviceSynchronize()) abort();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

template <class OnCard, class OnCore, class Agree>
void compare(const char* job, OnCard on_card, OnCore on_core, Agree agree) {
  double card = best_seconds(on_card), core = best_seconds(on_core);
  if (!agree()) exit(printf("%s is wrong\n", job));
  printf("%s %f %f\n", job, card, core);
}

template <class T>
T* managed(size_t count) {
  T* memory;
  if (hipMallocManaged(&memory, count * sizeof(T))) abort();
  return std::fill_n(memory, count, T()) - count;
}

int main() {
  // Zeros and ones, so that every order of additions gives the same sum.
  std::mt19937 random;
  float *x = managed<float>(ELEMENTS), *y = managed<float>(ELEMENTS), *total = managed<float>(1);
  volatile float own_total;
  std::generate_n(x, ELEMENTS, [&] { return random() % 2; });
  std::vector<float> own(ELEMENTS);
  auto same = [&] { return std::equal(own.begin(), own.end(), y); };
  compare("element-wise", [&] { scale_and_add<<<ELEMENTS / BLOCK, BLOCK>>>(y, x); },
          [&] { for (int i = 0; i < ELEMENTS; i++) own[i] = 2 * x[i] + own[i]; }, same);
  compare("reduction", [&] { *total = 0; sum<<<240, BLOCK>>>(total, x); },
          [&] { own_total = std::accumulate(x, x + ELEMENTS, 0.f); }, [&] { return *total == own_total; });
  const float* b = x + SIDE * SIDE;
  auto multiply_on_core = [&] {
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
      float product = 0;
      for (int k = 0; k < SIDE; k++) product += x[cell / SIDE * SIDE + k] * b[k * SIDE + cell % SIDE];
      own[cell] = product;
    }
  };
  compare("matrix-product", [&] { multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(y, x, b); },
          multiply_on_core, same);

  unsigned *keys = managed<unsigned>(KEYS), *sorted = managed<unsigned>(KEYS);
  std::generate_n(keys, KEYS, std::ref(random));
  std::vector<unsigned> own_keys;
  size_t bytes;
  auto sort = [&](void* room) { if (hipcub::DeviceRadixSort::SortKeys(room, bytes, keys, sorted, KEYS)) abort(); };
  sort(nullptr);
  char* room = managed<char>(bytes);
  compare("radix-sort", [&] { sort(room); }, [&] { own_keys.assign(keys, keys + KEYS), radix_sort(own_keys); },
          [&] { return std::equal(own_keys.begin(), own_keys.end(), sorted); });
}
