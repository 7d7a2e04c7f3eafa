// Matrix products, as PTX and as nvcuda::wmma. Small whole numbers keep every sum exact.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "ptx.h"

using namespace nvcuda;

__device__ unsigned mixed(unsigned seed) {
  return seed *= 0x9e3779b1, seed ^= seed >> 15, seed * 0x85ebca6b;
}
__device__ float small(unsigned seed) { return int(mixed(seed) >> 28) - 8; }
__device__ unsigned halves(unsigned seed) {
  const half2 pair = __floats2half2_rn(small(seed), small(~seed));
  return *reinterpret_cast<const unsigned*>(&pair);
}
__device__ unsigned bfloats(unsigned seed) {
  const nv_bfloat162 pair = __floats2bfloat162_rn(small(seed), small(~seed));
  return *reinterpret_cast<const unsigned*>(&pair);
}
// With bits below a tensor float's, which are to be ignored.
__device__ unsigned floats(unsigned seed) { return __float_as_uint(small(seed) + 0.5f) | 0x1234; }
// 1, 1.5 or their doubles in e4m3, with either sign. In e5m2 they are as exact.
__device__ unsigned byte_floats(unsigned seed) { return (mixed(seed) & 0x84848484) | 0x38383838; }

#define A1(make) "r"(make(thread * 8))
#define A2(make) A1(make), "r"(make(thread * 8 + 1))
#define A4(make) A2(make), "r"(make(thread * 8 + 2)), "r"(make(thread * 8 + 3))
#define B1(make) "r"(make(thread * 8 + 4))
#define B2(make) B1(make), "r"(make(thread * 8 + 5))
#define MMA4(opcode, Sum, constraint, first, operands, ...)                                      \
  {                                                                                              \
    Sum sums[4] = {Sum(first), 2, 3, 4};                                                         \
    asm volatile("mma.sync.aligned." opcode " {%0, %1, %2, %3}, " operands ", {%0, %1, %2, %3};" \
                 : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]),                \
                   constraint(sums[3])                                                           \
                 : __VA_ARGS__);                                                                 \
    for (Sum sum : sums) see(opcode, recorded(sum + 0));                                         \
  }
#define MMA2(opcode, Sum, constraint, first, shown, operands, ...)               \
  {                                                                              \
    Sum sums[2] = {first, 0};                                                    \
    asm volatile("mma.sync.aligned." opcode " {%0, %1}, " operands ", {%0, %1};" \
                 : constraint(sums[0]), constraint(sums[1])                      \
                 : __VA_ARGS__);                                                 \
    for (Sum sum : sums) see(opcode, shown(sum));                                \
  }
#define NARROW(opcode, Sum, constraint, first, make) \
  MMA4(opcode, Sum, constraint, first, "{%4, %5}, {%6}", A2(make), B1(make))
#define DEEP(opcode, Sum, constraint, first, make) \
  MMA4(opcode, Sum, constraint, first, "{%4, %5, %6, %7}, {%8, %9}", A4(make), B2(make))

PROBE(ptx_matrices) {
  NARROW("m16n8k8.row.col.f32.f16.f16.f32", float, "+f", rank, halves)
  DEEP("m16n8k16.row.col.f32.f16.f16.f32", float, "+f", rank, halves)
  NARROW("m16n8k8.row.col.f32.bf16.bf16.f32", float, "+f", rank, bfloats)
  DEEP("m16n8k16.row.col.f32.bf16.bf16.f32", float, "+f", rank, bfloats)
  NARROW("m16n8k4.row.col.f32.tf32.tf32.f32", float, "+f", rank, floats)
  DEEP("m16n8k8.row.col.f32.tf32.tf32.f32", float, "+f", rank, floats)
  DEEP("m16n8k32.row.col.f32.e4m3.e5m2.f32", float, "+f", rank, byte_floats)
  NARROW("m16n8k16.row.col.s32.s8.s8.s32", int, "+r", a, mixed)
  DEEP("m16n8k32.row.col.s32.u8.s8.s32", int, "+r", a, mixed)
  DEEP("m16n8k32.row.col.satfinite.s32.u8.u8.s32", int, "+r", a, mixed)
  DEEP("m16n8k64.row.col.s32.s4.u4.s32", int, "+r", a, mixed)
  MMA2("m16n8k16.row.col.f16.f16.f16.f16", unsigned, "+r", halves(a), as_halves,
       "{%2, %3, %4, %5}, {%6, %7}", A4(halves), B2(halves))
  MMA2("m8n8k16.row.col.s32.s8.u8.s32", int, "+r", int(a), recorded, "{%2}, {%3}", A1(mixed),
       B1(mixed))
  MMA2("m8n8k32.row.col.s32.u4.s4.s32", int, "+r", int(a), recorded, "{%2}, {%3}", A1(mixed),
       B1(mixed))
  MMA2("m8n8k4.row.col.f64.f64.f64.f64", double, "+d", 1.0 * a, recorded, "{%2}, {%3}",
       "d"(double(small(thread))), "d"(1.0 * c))

  __shared__ uint4 rows[128];
  rows[rank] = make_uint4(mixed(thread), a, c, mixed(~thread));
  __syncthreads();
  const unsigned row = __cvta_generic_to_shared(rows + (rank ^ 37));
  PTX(r, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];", "r"(row) : "memory")
  PTX(r, "{ .reg .b32 t; ldmatrix.sync.aligned.m8n8.x2.trans.b16 {t, %0}, [%1]; }",
      "l"(rows + (rank ^ 37)) : "memory")
  OP1("movmatrix.sync.aligned.m8n8.trans.b16", r, r, mixed(thread))
  unsigned four[4];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(four[0]), "=r"(four[1]), "=r"(four[2]), "=r"(four[3])
               : "r"(row)
               : "memory");
  SEE(four[0]), SEE(four[1]), SEE(four[2]), SEE(four[3]);
  __syncthreads();
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(four[3]), "r"(four[0]), "r"(four[1]), "r"(four[2])
               : "memory");
  __syncthreads();
  SEE(rows[rank].x), SEE(rows[rank].w);
}

template <int Rows, int Columns, int Depth, class Kind, class Element, class Sum, class LeftLayout,
          class RightLayout>
__device__ void multiply(Probe& probe, const char* name, wmma::layout_t layout) {
  // Each warp has 2 KiB of its own.
  const unsigned lane = probe.rank % 32;
  Element* const operands = reinterpret_cast<Element*>(probe.own_words() - lane * 16);
  Sum* const sums = reinterpret_cast<Sum*>(operands);
  const auto stride = [](bool is_by_rows, int rows, int columns) {
    return is_by_rows ? columns : rows;
  };
  wmma::fragment<wmma::matrix_a, Rows, Columns, Depth, Kind, LeftLayout> left;
  wmma::fragment<wmma::matrix_b, Rows, Columns, Depth, Kind, RightLayout> right;
  wmma::fragment<wmma::accumulator, Rows, Columns, Depth, Sum> total, again;
  for (unsigned at = lane; at < 2048 / sizeof(Element); at += 32)
    operands[at] = Element(int(small(probe.thread * 64 + at)));
  __syncwarp();
  wmma::load_matrix_sync(left, operands,
                         stride(std::is_same<LeftLayout, wmma::row_major>::value, Rows, Depth));
  wmma::load_matrix_sync(right, operands + 1024 / sizeof(Element),
                         stride(std::is_same<RightLayout, wmma::row_major>::value, Depth, Columns));
  wmma::fill_fragment(total, Sum(3));
  wmma::mma_sync(total, left, right, total);
  __syncwarp();
  wmma::store_matrix_sync(sums, total, stride(layout == wmma::mem_row_major, Rows, Columns),
                          layout);
  __syncwarp();
  wmma::load_matrix_sync(again, sums, Rows, wmma::mem_col_major);
  for (int at = 0; at < total.num_elements; ++at) again.x[at] = again.x[at] + total.x[at];
  __syncwarp();
  wmma::store_matrix_sync(sums, again, Columns, wmma::mem_row_major);
  __syncwarp();
  u64 stored = 0, held = 0;
  for (int at = lane; at < Rows * Columns; at += 32) stored = stored * 1009 + int(float(sums[at]));
  for (int at = 0; at < total.num_elements; ++at) held = held * 1009 + int(float(total.x[at]));
  probe.see(name, stored);
  probe.see("the counts of elements",
            left.num_elements * 10000 + right.num_elements * 100 + total.num_elements);
  if (Rows == Columns) probe.see("the accumulator's elements", held);
  __syncwarp();
}

#define MULTIPLY(layout, ...) multiply<__VA_ARGS__>(*this, #__VA_ARGS__, wmma::layout)

PROBE(wmma_products) {
  using wmma::col_major;
  using wmma::row_major;
  MULTIPLY(mem_row_major, 16, 16, 16, half, half, float, row_major, col_major);
  MULTIPLY(mem_col_major, 16, 16, 16, half, half, half, col_major, row_major);
  MULTIPLY(mem_row_major, 32, 8, 16, half, half, float, row_major, row_major);
  MULTIPLY(mem_col_major, 8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, col_major, col_major);
  MULTIPLY(mem_row_major, 16, 16, 16, signed char, signed char, int, row_major, col_major);
  MULTIPLY(mem_row_major, 32, 8, 16, unsigned char, unsigned char, int, col_major, col_major);
  MULTIPLY(mem_row_major, 16, 16, 8, wmma::precision::tf32, float, float, row_major, col_major);
  MULTIPLY(mem_col_major, 8, 8, 4, double, double, double, row_major, col_major);
  SEE(wmma::__float_to_tf32(x));
}
