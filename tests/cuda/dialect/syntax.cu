// What nvcc accepts and clang refuses. It prints the lines whose values are wrong.
#include "checks.h"

struct Traits {
  using Number = int;
  struct Sum {
    int total;
    __device__ Sum(int first) : total(first) {}
  };
  template <class Value>
  struct Other {
    using Type = Value;
  };
  template <int Value>
  __device__ int get() {
    return Value;
  }
};

template <class Value>
struct Box {
  Value value;
};

template <class Of>
__device__ void dependent_names(Of traits) {
  Of::Number seven = 7;
  Of::Number* place = (Of::Number*)&seven;
  Box<Of::Number> box = {(Of::Number)2.5f};
  typename Of::Other<short>::Type narrow = 3;
  CHECK(Of::Sum(*place).total == 7);
  CHECK(box.value == 2 && sizeof narrow == 2);
  const int got = traits.get<4>();
  CHECK(got == 4);
}

template <class Value>
struct Base {
  __device__ Value twice(Value value) { return 2 * value; }
};

template <class Value>
struct Derived : Base<Value> {
  __device__ Value four_times(Value value) { return 2 * twice(value); }
};

struct Counter {
  int count;
  __host__ __device__ Counter();
  __device__ int next();
};
Counter::Counter() : count(5) {}
int Counter::next() { return ++count; }

template <class Value>
__device__ int tag();
template <>
int tag<float>() {
  return 9;
}

#define STEPS 4
#define ONCE(...) __VA_ARGS__

// clang-format off
__device__ void hints(int count) {
  int total = 0;
#pragma unroll STEPS
  for (int at = 0; at < count; ++at) ++total;
#pragma unroll 0
  for (int at = 0; at < count; ++at) ++total;
#pragma unroll count
  for (int at = 0; at < count; ++at) ++total;
#pragma unroll
  total *= 2;
  ONCE(
#pragma unroll
    for (int at = 0; at < count; ++at) ++total;
  )
  CHECK(total == 7 * count);
}
// clang-format on

template <class Value>
__device__ void shared_objects() {
  __shared__ char odd[3];
  __shared__ alignas(64) char wide[3];
  static __shared__ alignas(32) Value many[2][2], one;
  const int own = threadIdx.x, other = 1 - own;
  many[own][1].count = 10 + own, one.count = 3, odd[own] = wide[own] = 1;
  __syncthreads();
  CHECK(many[other][1].count == 10 + other && one.count == 3 && odd[other] == wide[other]);
  CHECK(sizeof many == 4 * sizeof(Value));
  CHECK(size_t(wide) % 64 == 0 && size_t(many) % 32 == 0 && size_t(&one) % 32 == 0);
}

template <class Value>
__global__ void kernel(Value count) {
  dependent_names(Traits());
  CHECK(Derived<int>().four_times(count) == 12);
  CHECK(Counter().next() == 6 && tag<float>() == 9);
  hints(count);
  shared_objects<Counter>();
}
template void kernel<int>(int);

int main() {
  // clang-format off
  kernel<int> << <1, 2 >> > (3);
  // clang-format on
  print_checks();
}
