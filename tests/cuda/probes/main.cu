// Runs each probe, and prints a digest of each expression's values.
// With an argument it prints all the values.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "probe.h"

struct Launch {
  void (*kernel)(const Operands*, Results*);
  dim3 block;
  bool is_cooperative;
};

static std::map<std::string, Launch>& launches() {
  static std::map<std::string, Launch> all;
  return all;
}

Registered::Registered(const char* name, void (*kernel)(const Operands*, Results*), dim3 block,
                       bool is_cooperative) {
  launches()[name] = {kernel, block, is_cooperative};
}

const unsigned WORDS[32] = {
    0,          1,          2,          3,          7,          8,          16,         31,
    32,         33,         63,         64,         0x7f,       0x80,       0xff,       0x100,
    0x7fff,     0x8000,     0xffff,     0x800000,   0x1000001,  0x7f807f80, 0x80008000, 0x7fff8001,
    0x807f01ff, 0x7fffffff, 0x80000000, 0x80000001, 0xffff0000, 0xffffff80, 0xfffffffe, 0xffffffff};
const unsigned FLOATS[32] = {
    0,          0x80000000, 1,          0x807fffff, 0x00800000, 0x33000000, 0x33800001, 0x387fe000,
    0x3e99999a, 0x3f000000, 0xbf000000, 0x3f7fffff, 0x3f800000, 0xbf800000, 0x3f801000, 0x3f808000,
    0x3fc00000, 0xc0200000, 0x40400000, 0x43e80000, 0x477fefff, 0x477ff000, 0x4effffff, 0x4f000000,
    0xcf000001, 0x4f800000, 0x5f000000, 0x7f7fffff, 0xff7fffff, 0x7f800000, 0xff800000, 0x7fc00000};
const u64 DOUBLES[12] = {1,
                         0x800fffffffffffff,
                         0x0010000000000000,
                         0x36a0000000000001,
                         0x3fefffffffffffff,
                         0x3ff0000000000001,
                         0x3ff0020000000001,
                         0x3ff0100000000001,
                         0x41dfffffffe00000,
                         0x47effffff0000000,
                         0x7fefffffffffffff,
                         0xffefffffffffffff};
const u16 HALVES[32] = {0,      0x8000, 1,      0x8001, 0x03ff, 0x0400, 0x8400, 0x1000,
                        0x1400, 0x34cd, 0x3800, 0xb800, 0x3bff, 0x3c00, 0xbc00, 0x3c01,
                        0x3e00, 0xbe00, 0x4000, 0x4100, 0xc100, 0x4200, 0x57f8, 0x5c00,
                        0xd808, 0x6801, 0x7800, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00};
const float MILD[NEAR_VALUES] = {0,      -0.0f, INFINITY, -INFINITY, NAN,    1, -1,   0.5f,
                                 0.001f, -0.3f, 1.5f,     2.25f,     -2.75f, 3, 0.9f, 2};

static u64 random_bits() {
  static u64 state = 906;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

template <class To, class From>
static To cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// `edge` is an index into the tables, or negative for random values of sizes that interact.
static void fill(int edge, unsigned& word, u64& wide, float& single, double& twice, u16& half,
                 u16& bfloat) {
  const u64 bits = random_bits();
  if (edge < 0) {
    word = bits, wide = random_bits() >> (bits >> 60), half = bits >> 20 & 0xcfff | 0x0800;
    twice = std::ldexp(double(static_cast<long long>(random_bits())), int(bits >> 40 & 15) - 70);
    single = float(twice);
  } else {
    word = WORDS[edge], half = HALVES[edge], single = cast<float>(FLOATS[edge]);
    wide = edge < 12 ? word : edge % 2 ? u64(word) << 32 | 0xffffffff : u64(word) << 32;
    twice = edge % 2 && edge > 2 && edge < 26 ? cast<double>(DOUBLES[edge / 2 - 1]) : single;
  }
  bfloat = cast<unsigned>(single) >> 16 | (edge == 2);
}

static std::vector<Operands> all_operands() {
  std::vector<Operands> all(THREADS);
  for (int thread = 0; thread < THREADS; ++thread) {
    Operands& it = all[thread];
    const bool is_edge = thread < 1024;
    fill(is_edge ? thread % 32 : -1, it.a, it.la, it.x, it.dx, it.ha, it.ba);
    fill(is_edge ? thread / 32 : -1, it.b, it.lb, it.y, it.dy, it.hb, it.bb);
    fill(is_edge ? int(random_bits() % 32) : -1, it.c, it.lc, it.z, it.dz, it.hc, it.bc);
    it.mild = MILD[thread % NEAR_VALUES];
  }
  return all;
}

constexpr int NAME_BYTES = 200;

__global__ void copy_names(const Results* results, char* names) {
  if (threadIdx.x >= results->slots) return;
  const char* name = results->names[threadIdx.x];
  int length = 0;
  for (; length < NAME_BYTES - 1 && name[length]; ++length)
    names[threadIdx.x * NAME_BYTES + length] = name[length];
  names[threadIdx.x * NAME_BYTES + length] = 0;
}

static void print(const char* name, const u64* values, float tolerance, bool prints_all) {
  std::printf("%s\t", name);
  if (tolerance > 0) {
    std::printf("within %g:", tolerance);
    for (int at = 0; at < NEAR_VALUES; ++at) {
      const float value = cast<float>(unsigned(values[at]));
      std::printf(" %.9g", value != value ? NAN : value);
    }
  } else if (prints_all) {
    for (int at = 0; at < THREADS; ++at) std::printf("%llx ", values[at]);
  } else {
    u64 digest = 0;
    for (int at = 0; at < THREADS; ++at)
      digest = (digest ^ digest >> 31 ^ values[at]) * 0x9e3779b97f4a7c15 + 1;
    std::printf("%016llx", digest);
  }
  std::printf("\n");
}

static bool print_warp_sizes() {
  cudaDeviceProp properties;
  int attribute = 0;
  if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess) return false;
  if (cudaDeviceGetAttribute(&attribute, cudaDevAttrWarpSize, 0) != cudaSuccess) return false;
  std::printf("the host's warp sizes\t%d %d\n", properties.warpSize, attribute);
  return true;
}

int main(int count, char**) {
  static Results results;
  static char names[MOST_SLOTS][NAME_BYTES];
  Operands* operands;
  Results* on_card;
  char* names_on_card;
  if (cudaMalloc(&operands, THREADS * sizeof(Operands)) != cudaSuccess || !print_warp_sizes())
    return 1;
  if (cudaMalloc(&on_card, sizeof results) != cudaSuccess ||
      cudaMalloc(&names_on_card, sizeof names) != cudaSuccess)
    return 1;
  (void)cudaMemcpy(operands, all_operands().data(), THREADS * sizeof(Operands),
                   cudaMemcpyHostToDevice);
  for (const auto& [name, launch] : launches()) {
    void* arguments[] = {&operands, &on_card};
    const void* kernel = reinterpret_cast<const void*>(launch.kernel);
    (void)cudaMemset(on_card, 0, sizeof results);
    const auto status =
        launch.is_cooperative
            ? cudaLaunchCooperativeKernel(kernel, THREADS / 128, launch.block, arguments, 0, 0)
            : cudaLaunchKernel(kernel, THREADS / 128, launch.block, arguments, 0, 0);
    copy_names<<<1, MOST_SLOTS>>>(on_card, names_on_card);
    if (status != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
      return std::printf("%s failed\n", name.c_str());
    (void)cudaMemcpy(&results, on_card, sizeof results, cudaMemcpyDeviceToHost);
    (void)cudaMemcpy(names, names_on_card, sizeof names, cudaMemcpyDeviceToHost);
    std::printf("%s\t%d\n", name.c_str(), results.slots);
    for (int slot = 0; slot < results.slots; ++slot)
      print(names[slot], results.values[slot], results.tolerances[slot], count > 1);
  }
}
