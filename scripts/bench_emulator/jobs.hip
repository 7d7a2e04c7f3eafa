// jobs NAME card|core TURNS: does a job so many times, on the card or as plain C++ on one core, and
// prints a checksum.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <hipcub/hipcub.hpp>
#include <numeric>
#include <string>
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

void multiply_on_core(float* c, const float* a, const float* b) {
  std::fill_n(c, SIDE * SIDE, 0.f);
  for (int top = 0; top < SIDE; top += TILE)
    for (int left = 0; left < SIDE; left += TILE)
      for (int start = 0; start < SIDE; start += TILE)
        for (int row = top; row < top + TILE; row++)
          for (int column = left; column < left + TILE; column++) {
            float total = c[row * SIDE + column];
            for (int k = start; k < start + TILE; k++)
              total += a[row * SIDE + k] * b[k * SIDE + column];
            c[row * SIDE + column] = total;
          }
}

void sort_on_core(unsigned* sorted, const unsigned* keys, unsigned* spare) {
  for (int shift = 0; shift < 32; shift += 8) {
    unsigned* to = shift % 16 ? sorted : spare;
    size_t starts[257] = {};
    for (int i = 0; i < KEYS; i++) starts[(keys[i] >> shift & 255) + 1]++;
    std::partial_sum(starts, starts + 257, starts);
    for (int i = 0; i < KEYS; i++) to[starts[keys[i] >> shift & 255]++] = keys[i];
    keys = to;
  }
}

template <class T>
T* managed(size_t count) {
  T* memory;
  if (hipMallocManaged(&memory, count * sizeof(T))) abort();
  return memory;
}

template <class T>
T* random_numbers(size_t count, int bits) {
  T* numbers = managed<T>(count);
  uint64_t state = 1;
  std::generate_n(numbers, count, [&] {
    return unsigned((state = state * 6364136223846793005 + 1) >> (64 - bits));
  });
  return numbers;
}

template <class T>
double checksum(const T* numbers, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i += 61) sum += double(numbers[i]) * (i % 7 + 1);
  return sum;
}

int main(int, char** args) {
  const std::string job = args[1], place = args[2];
  auto repeat = [&](auto on_card, auto on_core) {
    for (int turn = atoi(args[3]); turn > 0; turn--) {
      if (place == "card")
        on_card();
      else
        on_core();
      if (hipDeviceSynchronize()) abort();
    }
  };
  // The floats are zeros and ones, so that every order of additions gives the same sum.
  if (job == "element-wise") {
    float *x = random_numbers<float>(ELEMENTS, 1), *y = random_numbers<float>(ELEMENTS, 1);
    repeat([&] { scale_and_add<<<ELEMENTS / BLOCK, BLOCK>>>(y, x); },
           [&] {
             for (int i = 0; i < ELEMENTS; i++) y[i] = 2 * x[i] + y[i];
           });
    printf("%f\n", checksum(y, ELEMENTS));
  } else if (job == "reduction") {
    float *x = random_numbers<float>(ELEMENTS, 1), *total = managed<float>(1);
    repeat(
        [&] {
          *total = 0;
          sum<<<240, BLOCK>>>(total, x);
        },
        [&] { *total = std::accumulate(x, x + ELEMENTS, 0.f); });
    printf("%f\n", *total);
  } else if (job == "matrix-product") {
    float *a = random_numbers<float>(2 * SIDE * SIDE, 1), *b = a + SIDE * SIDE,
          *c = managed<float>(SIDE * SIDE);
    repeat([&] { multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(c, a, b); },
           [&] { multiply_on_core(c, a, b); });
    printf("%f\n", checksum(c, SIDE * SIDE));
  } else {
    unsigned *keys = random_numbers<unsigned>(KEYS, 32), *sorted = managed<unsigned>(KEYS),
             *spare = managed<unsigned>(KEYS);
    size_t bytes;
    auto sort = [&](void* room) {
      if (hipcub::DeviceRadixSort::SortKeys(room, bytes, keys, sorted, KEYS)) abort();
    };
    sort(nullptr);
    char* room = managed<char>(bytes);
    repeat([&] { sort(room); }, [&] { sort_on_core(sorted, keys, spare); });
    printf("%f\n", checksum(sorted, KEYS));
  }
}
