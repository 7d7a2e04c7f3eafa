// sgemm [--require-card]: multiplies two matrices with rocBLAS, compares with the CPU's product, and prints the speed.
#include <hip/hip_runtime_api.h>
#if __has_include(<rocblas/rocblas.h>)
#include <rocblas/rocblas.h>
#else
#include <rocblas.h>
#endif

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call) check(call, #call)

// Column-major, as rocBLAS wants it.
using Matrix = std::vector<float>;

// Three different sizes, so that a swapped or transposed operand shows.
constexpr int rows = 1024, columns = 768, depth = 512;
constexpr float alpha = 2, beta = 0.5f;
constexpr int timed_runs = 20;

static void check(hipError_t status, const char* call) {
    if (status != hipSuccess) {
        std::fprintf(stderr, "error: %s returned %s\n", call, hipGetErrorName(status));
        std::exit(1);
    }
}

static void check(rocblas_status status, const char* call) {
    if (status != rocblas_status_success) {
        std::fprintf(stderr, "error: %s returned %s\n", call, rocblas_status_to_string(status));
        std::exit(1);
    }
}

// Small whole numbers: their sums are exact in any order, so no tolerance can hide a fault.
static Matrix filled(int size, int period) {
    Matrix matrix(size);
    for (int index = 0; index < size; ++index) matrix[index] = index % period - period / 2;
    return matrix;
}

static Matrix product_on_cpu(const Matrix& a, const Matrix& b, Matrix c) {
    for (float& value : c) value *= beta;
    for (int column = 0; column < columns; ++column)
        for (int step = 0; step < depth; ++step)
            for (int row = 0; row < rows; ++row)
                c[row + column * rows] += alpha * a[row + step * rows] * b[step + column * depth];
    return c;
}

static float* on_card(const Matrix& matrix) {
    void* copy = nullptr;
    CHECK(hipMalloc(&copy, matrix.size() * sizeof(float)));
    CHECK(hipMemcpy(copy, matrix.data(), matrix.size() * sizeof(float), hipMemcpyHostToDevice));
    return static_cast<float*>(copy);
}

int main(int argc, char** argv) {
    int cards = 0;
    if (hipGetDeviceCount(&cards) != hipSuccess || cards == 0) {
        std::puts("HIP finds no card, so nothing was computed");
        return argc > 1 && std::strcmp(argv[1], "--require-card") == 0;
    }
    const Matrix a = filled(rows * depth, 13), b = filled(depth * columns, 11), c = filled(rows * columns, 7);
    float *card_a = on_card(a), *card_b = on_card(b), *card_c = on_card(c);
    rocblas_handle handle;
    CHECK(rocblas_create_handle(&handle));
    const auto multiply = [&] {
        CHECK(rocblas_sgemm(handle, rocblas_operation_none, rocblas_operation_none, rows, columns, depth, &alpha,
                            card_a, rows, card_b, depth, &beta, card_c, rows));
    };

    multiply();
    Matrix product(c.size());
    CHECK(hipMemcpy(product.data(), card_c, product.size() * sizeof(float), hipMemcpyDeviceToHost));
    const Matrix expected = product_on_cpu(a, b, c);
    for (int index = 0; index < rows * columns; ++index) {
        if (product[index] != expected[index]) {
            std::fprintf(stderr, "error: row %d of column %d is %g, not %g\n", index % rows, index / rows,
                         product[index], expected[index]);
            return 1;
        }
    }

    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < timed_runs; ++run) multiply();
    CHECK(hipDeviceSynchronize());
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    CHECK(rocblas_destroy_handle(handle));
    for (float* copy : {card_a, card_b, card_c}) CHECK(hipFree(copy));
    std::printf("the %d x %d x %d product is right, at %.0f GFLOP/s\n", rows, columns, depth,
                2e-9 * rows * columns * depth * timed_runs / seconds.count());
}
