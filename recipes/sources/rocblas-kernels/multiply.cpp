// rocblas-multiply FAMILY...: multiplies matrices with rocBLAS in each family's types, and compares
// with the CPU.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#define CHECK(call) check(int(call), #call)

static void check(int status, const char* call) {
  if (status != 0) {
    std::fprintf(stderr, "error: %s returned %d\n", call, status);
    std::exit(1);
  }
}

// Every value here is a small whole number. So each type holds it and its sums exactly, and no
// tolerance can hide a fault.
using Number = std::complex<double>;
using Matrix = std::vector<Number>;
using Bytes = std::vector<char>;

template <class T>
static void append(Bytes& bytes, T value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

static uint32_t float_bits(float value) {
  uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

static uint16_t half_bits(float value) {
  const uint32_t bits = float_bits(value), rebias = (127 - 15) << 23;
  return value == 0 ? 0 : (bits >> 16 & 0x8000) | ((bits & 0x7fffffff) - rebias) >> 13;
}

static Bytes encoded(const Matrix& matrix, rocblas_datatype type) {
  Bytes bytes;
  for (Number value : matrix) {
    switch (type) {
      case rocblas_datatype_f32_r:
        append(bytes, float(value.real()));
        break;
      case rocblas_datatype_f64_r:
        append(bytes, value.real());
        break;
      case rocblas_datatype_f32_c:
        append(bytes, std::complex<float>(value));
        break;
      case rocblas_datatype_f64_c:
        append(bytes, value);
        break;
      case rocblas_datatype_f16_r:
        append(bytes, half_bits(value.real()));
        break;
      case rocblas_datatype_bf16_r:
        append(bytes, uint16_t(float_bits(value.real()) >> 16));
        break;
      case rocblas_datatype_i8_r:
        append(bytes, int8_t(value.real()));
        break;
      default:
        append(bytes, int32_t(value.real()));
    }
  }
  return bytes;
}

struct Family {
  const char* name;
  rocblas_datatype input, output, sums;
  bool is_complex;
};

static const Family families[] = {
    {"sgemm", rocblas_datatype_f32_r, rocblas_datatype_f32_r, rocblas_datatype_f32_r, false},
    {"dgemm", rocblas_datatype_f64_r, rocblas_datatype_f64_r, rocblas_datatype_f64_r, false},
    {"cgemm", rocblas_datatype_f32_c, rocblas_datatype_f32_c, rocblas_datatype_f32_c, true},
    {"zgemm", rocblas_datatype_f64_c, rocblas_datatype_f64_c, rocblas_datatype_f64_c, true},
    {"hgemm", rocblas_datatype_f16_r, rocblas_datatype_f16_r, rocblas_datatype_f32_r, false},
    {"bf16", rocblas_datatype_bf16_r, rocblas_datatype_bf16_r, rocblas_datatype_f32_r, false},
    {"int8", rocblas_datatype_i8_r, rocblas_datatype_i32_r, rocblas_datatype_i32_r, false},
};

struct Product {
  int rows, columns, depth;
  bool transposes_a, transposes_b;
};

// Each part is -1, 0 or 1.
static Matrix filled(int size, bool is_complex) {
  Matrix matrix(size);
  for (Number& value : matrix)
    value = Number(std::rand() % 3 - 1, is_complex ? std::rand() % 3 - 1 : 0);
  return matrix;
}

// 2 A B + 3 C, column-major.
static Matrix on_cpu(const Product& it, const Matrix& a, const Matrix& b, Matrix c) {
  for (int column = 0; column < it.columns; ++column) {
    for (int row = 0; row < it.rows; ++row) {
      Number sum = 0;
      for (int step = 0; step < it.depth; ++step)
        sum += a[it.transposes_a ? step + row * it.depth : row + step * it.rows] *
               b[it.transposes_b ? column + step * it.columns : step + column * it.depth];
      c[row + column * it.rows] = 2.0 * sum + 3.0 * c[row + column * it.rows];
    }
  }
  return c;
}

static void* on_card(const Bytes& bytes) {
  // A tuned kernel may read a little past a matrix's end, and drop what it read.
  constexpr size_t margin = 4096;
  void* copy = nullptr;
  CHECK(hipMalloc(&copy, bytes.size() + margin));
  CHECK(hipMemcpy(copy, bytes.data(), bytes.size(), hipMemcpyHostToDevice));
  return copy;
}

static bool is_right(rocblas_handle handle, const Family& family, const Product& it) {
  const Matrix a = filled(it.rows * it.depth, family.is_complex),
               b = filled(it.depth * it.columns, family.is_complex);
  const Matrix c = filled(it.rows * it.columns, family.is_complex);
  const Bytes alpha = encoded({2}, family.sums), beta = encoded({3}, family.sums);
  Bytes result = encoded(c, family.output);
  void *card_a = on_card(encoded(a, family.input)), *card_b = on_card(encoded(b, family.input));
  void* card_c = on_card(result);
  const auto operation = [](bool transposes) {
    return transposes ? rocblas_operation_transpose : rocblas_operation_none;
  };
  CHECK(rocblas_gemm_ex(
      handle, operation(it.transposes_a), operation(it.transposes_b), it.rows, it.columns, it.depth,
      alpha.data(), card_a, family.input, it.transposes_a ? it.depth : it.rows, card_b,
      family.input, it.transposes_b ? it.columns : it.depth, beta.data(), card_c, family.output,
      it.rows, card_c, family.output, it.rows, family.sums, rocblas_gemm_algo_standard, 0, 0));
  CHECK(hipMemcpy(result.data(), card_c, result.size(), hipMemcpyDeviceToHost));
  for (void* copy : {card_a, card_b, card_c}) CHECK(hipFree(copy));
  return result == encoded(on_cpu(it, a, b, c), family.output);
}

static void check_family(rocblas_handle handle, const Family& family) {
  // Sizes that fit the tiles, and sizes that do not. No sum passes bf16's 256.
  for (Product product : {Product{256, 128, 64}, Product{67, 45, 38}}) {
    for (int transposes = 0; transposes < 4; ++transposes) {
      product.transposes_a = transposes & 1;
      product.transposes_b = transposes & 2;
      if (!is_right(handle, family, product)) {
        std::fprintf(stderr, "error: %s is wrong for %d x %d x %d, with the transposes %c%c\n",
                     family.name, product.rows, product.columns, product.depth,
                     "NT"[product.transposes_a], "NT"[product.transposes_b]);
        std::exit(1);
      }
    }
  }
  std::printf("%s is right\n", family.name);
}

int main(int argc, char** argv) {
  rocblas_handle handle;
  CHECK(rocblas_create_handle(&handle));
  for (const Family& family : families)
    for (int index = 1; index < argc; ++index)
      if (std::string(argv[index]) == family.name) check_family(handle, family);
  CHECK(rocblas_destroy_handle(handle));
}
