// THC's BLAS calls, on ATen's operators. Matrices are stored by columns.
#pragma once
#include <ATen/ATen.h>
#include <dcuforge/thc.h>

#include <vector>

namespace dcuforge {
namespace blas {
template <class T>
at::Tensor over(const T* values, at::IntArrayRef sizes, at::IntArrayRef strides) {
  at::Device device(at::kCUDA, c10::hip::current_device());
  return at::from_blob(const_cast<T*>(values), sizes, strides, at::dtype<T>().device(device));
}

template <class T>
at::Tensor row(const T* values, int64_t length, int64_t step) {
  return over(values, {length}, {step});
}

// The sizes are those after transposing.
template <class T>
at::Tensor matrix(char how, const T* values, int64_t rows, int64_t columns, int64_t leading) {
  return how == 'n' || how == 'N' ? over(values, {rows, columns}, {1, leading})
                                  : over(values, {rows, columns}, {leading, 1});
}

template <class T>
T dot(int64_t n, const T* x, int64_t x_step, const T* y, int64_t y_step) {
  return at::dot(row(x, n, x_step), row(y, n, y_step)).template item<T>();
}

template <class T>
void gemv(char how, int64_t m, int64_t n, T alpha, const T* a, int64_t lda, const T* x,
          int64_t x_step, T beta, T* y, int64_t y_step) {
  at::Tensor factor =
      how == 'n' || how == 'N' ? matrix('n', a, m, n, lda) : matrix('t', a, n, m, lda);
  row(y, factor.size(0), y_step).addmv_(factor, row(x, factor.size(1), x_step), beta, alpha);
}

template <class T>
void ger(int64_t m, int64_t n, T alpha, const T* x, int64_t x_step, const T* y, int64_t y_step,
         T* a, int64_t lda) {
  matrix('n', a, m, n, lda).addr_(row(x, m, x_step), row(y, n, y_step), 1, alpha);
}

template <class T>
void gemm(char how_a, char how_b, int64_t m, int64_t n, int64_t k, T alpha, const T* a, int64_t lda,
          const T* b, int64_t ldb, T beta, T* c, int64_t ldc) {
  matrix('n', c, m, n, ldc)
      .addmm_(matrix(how_a, a, m, k, lda), matrix(how_b, b, k, n, ldb), beta, alpha);
}

template <class T>
void gemm_strided(char how_a, char how_b, int64_t m, int64_t n, int64_t k, T alpha, const T* a,
                  int64_t lda, int64_t a_stride, const T* b, int64_t ldb, int64_t b_stride, T beta,
                  T* c, int64_t ldc, int64_t c_stride, int64_t count) {
  for (int64_t at = 0; at < count; ++at) {
    gemm(how_a, how_b, m, n, k, alpha, a + at * a_stride, lda, b + at * b_stride, ldb, beta,
         c + at * c_stride, ldc);
  }
}

// A kernel on the current stream may still be writing them.
template <class Address>
std::vector<Address> on_host(const Address* addresses, int64_t count) {
  std::vector<Address> copy(count);
  THCudaCheck(hipStreamSynchronize(THCState_getCurrentStream(state)));
  THCudaCheck(hipMemcpy(copy.data(), addresses, count * sizeof(Address), hipMemcpyDeviceToHost));
  return copy;
}

template <class T>
void gemm_batched(char how_a, char how_b, int64_t m, int64_t n, int64_t k, T alpha,
                  const T* const* a, int64_t lda, const T* const* b, int64_t ldb, T beta,
                  T* const* c, int64_t ldc, int64_t count) {
  const auto each_a = on_host(a, count), each_b = on_host(b, count);
  const auto each_c = on_host(c, count);
  for (int64_t at = 0; at < count; ++at) {
    gemm(how_a, how_b, m, n, k, alpha, each_a[at], lda, each_b[at], ldb, beta, each_c[at], ldc);
  }
}
}  // namespace blas
}  // namespace dcuforge

#define THCudaBlas_Sdot(state, ...) dcuforge::blas::dot<float>(__VA_ARGS__)
#define THCudaBlas_Sgemv(state, ...) dcuforge::blas::gemv<float>(__VA_ARGS__)
#define THCudaBlas_Sger(state, ...) dcuforge::blas::ger<float>(__VA_ARGS__)
#define THCudaBlas_Sgemm(state, ...) dcuforge::blas::gemm<float>(__VA_ARGS__)
#define THCudaBlas_SgemmBatched(state, ...) dcuforge::blas::gemm_batched<float>(__VA_ARGS__)
#define THCudaBlas_SgemmStridedBatched(state, ...) dcuforge::blas::gemm_strided<float>(__VA_ARGS__)
#define THCudaBlas_Ddot(state, ...) dcuforge::blas::dot<double>(__VA_ARGS__)
#define THCudaBlas_Dgemv(state, ...) dcuforge::blas::gemv<double>(__VA_ARGS__)
#define THCudaBlas_Dger(state, ...) dcuforge::blas::ger<double>(__VA_ARGS__)
#define THCudaBlas_Dgemm(state, ...) dcuforge::blas::gemm<double>(__VA_ARGS__)
#define THCudaBlas_DgemmBatched(state, ...) dcuforge::blas::gemm_batched<double>(__VA_ARGS__)
#define THCudaBlas_DgemmStridedBatched(state, ...) dcuforge::blas::gemm_strided<double>(__VA_ARGS__)
