// THC's arithmetic for any type of tensor. Halves are computed as floats.
#pragma once
#include <dcuforge/thc.h>

#include <ATen/hip/NumericLimits.cuh>
#include <cmath>
#include <type_traits>

template <class T>
struct THCNumerics {
  using Wide = std::conditional_t<std::is_same<T, double>::value || std::is_integral<T>::value,
                                  double, float>;

  __host__ __device__ static T min() { return at::numeric_limits<T>::lowest(); }
  __host__ __device__ static T max() { return at::numeric_limits<T>::max(); }
  __host__ __device__ static T lower_bound() { return at::numeric_limits<T>::lower_bound(); }
  __host__ __device__ static T upper_bound() { return at::numeric_limits<T>::upper_bound(); }
  __host__ __device__ static bool lt(T a, T b) { return a < b; }
  __host__ __device__ static bool le(T a, T b) { return a <= b; }
  __host__ __device__ static bool gt(T a, T b) { return a > b; }
  __host__ __device__ static bool ge(T a, T b) { return a >= b; }
  __host__ __device__ static bool eq(T a, T b) { return a == b; }
  __host__ __device__ static bool ne(T a, T b) { return a != b; }
  __host__ __device__ static T add(T a, T b) { return a + b; }
  __host__ __device__ static T sub(T a, T b) { return a - b; }
  __host__ __device__ static T mul(T a, T b) { return a * b; }
  __host__ __device__ static T div(T a, T b) { return a / b; }
  __host__ __device__ static T neg(T a) { return -a; }
  __host__ __device__ static T abs(T a) { return a < T(0) ? T(-a) : a; }
  __host__ __device__ static T pow(T a, T b) { return std::pow(Wide(a), Wide(b)); }
  __host__ __device__ static T sqrt(T a) { return std::sqrt(Wide(a)); }
  __host__ __device__ static T exp(T a) { return std::exp(Wide(a)); }
  __host__ __device__ static T log(T a) { return std::log(Wide(a)); }
  __host__ __device__ static T log1p(T a) { return std::log1p(Wide(a)); }
  __host__ __device__ static T sin(T a) { return std::sin(Wide(a)); }
  __host__ __device__ static T cos(T a) { return std::cos(Wide(a)); }
  __host__ __device__ static T tan(T a) { return std::tan(Wide(a)); }
  __host__ __device__ static T atan(T a) { return std::atan(Wide(a)); }
  __host__ __device__ static T tanh(T a) { return std::tanh(Wide(a)); }
  __host__ __device__ static T erf(T a) { return std::erf(Wide(a)); }
  __host__ __device__ static T floor(T a) { return std::floor(Wide(a)); }
  __host__ __device__ static T ceil(T a) { return std::ceil(Wide(a)); }
  __host__ __device__ static bool isnan(T a) { return a != a; }
  __host__ __device__ static bool isinf(T a) { return std::isinf(Wide(a)); }
};

template <class From, class To>
struct ScalarConvert {
  __host__ __device__ static To to(From value) { return static_cast<To>(value); }
};

template <class To, class From>
__host__ __device__ To scalar_cast(From value) {
  return static_cast<To>(value);
}
