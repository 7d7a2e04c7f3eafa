// Adds two vectors on the card with an inline GCN instruction, and checks every sum.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, #call)

static void check(hipError_t status, const char* call) {
    if (status != hipSuccess) {
        std::fprintf(stderr, "error: %s returned %s\n", call, hipGetErrorName(status));
        std::exit(1);
    }
}

__global__ void vector_add(const float* a, const float* b, float* sums, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        float sum;
        asm volatile("v_add_f32 %0, %1, %2" : "=v"(sum) : "v"(a[index]), "v"(b[index]));
        sums[index] = sum;
    }
}

static float* on_card(const std::vector<float>& values) {
    float* copy = nullptr;
    CHECK(hipMalloc(&copy, values.size() * sizeof(float)));
    CHECK(hipMemcpy(copy, values.data(), values.size() * sizeof(float), hipMemcpyHostToDevice));
    return copy;
}

int main() {
    int cards = 0;
    const hipError_t status = hipGetDeviceCount(&cards);
    if (status != hipSuccess || cards == 0) {
        std::fprintf(stderr, "error: HIP finds no card (%s)\n", hipGetErrorName(status));
        return 1;
    }
    hipDeviceProp_t card;
    CHECK(hipGetDeviceProperties(&card, 0));

    // No multiple of the block, so that the last one is partly idle. Every sum is exact in a float.
    constexpr int count = 1000003, block = 256;
    std::vector<float> a(count), b(count), sums(count, -1);
    for (int index = 0; index < count; ++index) {
        a[index] = index;
        b[index] = index % 97 + 0.5f;
    }
    float *card_a = on_card(a), *card_b = on_card(b), *card_sums = on_card(sums);
    vector_add<<<(count + block - 1) / block, block>>>(card_a, card_b, card_sums, count);
    CHECK(hipGetLastError());
    CHECK(hipMemcpy(sums.data(), card_sums, count * sizeof(float), hipMemcpyDeviceToHost));
    for (float* copy : {card_a, card_b, card_sums}) CHECK(hipFree(copy));

    for (int index = 0; index < count; ++index) {
        if (sums[index] != a[index] + b[index]) {
            std::fprintf(stderr, "error: sum %d is %g, not %g\n", index, sums[index], a[index] + b[index]);
            return 1;
        }
    }
    std::printf("all %d sums are right on %s (%s)\n", count, card.name, card.gcnArchName);
}
