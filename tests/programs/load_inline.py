"""An operator that is compiled while the program runs, with a warp reduction in it.

load_inline.txt has what this printed on an NVIDIA H200.
"""

import torch
from torch.utils.cpp_extension import load_inline

KERNEL = """
__global__ void row_sums(const float* rows, float* sums, int width) {
  float sum = 0;
  for (int at = threadIdx.x; at < width; at += 32)
    sum += rows[(blockIdx.x * 4 + threadIdx.y) * width + at];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x == 0) sums[blockIdx.x * 4 + threadIdx.y] = sum;
}
torch::Tensor sum_rows(torch::Tensor rows) {
  auto sums = torch::empty({rows.size(0)}, rows.options());
  row_sums<<<rows.size(0) / 4, dim3(32, 4)>>>(
      rows.data_ptr<float>(), sums.data_ptr<float>(), rows.size(1));
  return sums;
}
"""
ops = load_inline(
    "row_ops",
    "torch::Tensor sum_rows(torch::Tensor rows);",
    KERNEL,
    functions=["sum_rows"],
    extra_cuda_cflags=["-O3", "--expt-relaxed-constexpr"],
)
rows = (torch.arange(800, device="cuda").reshape(8, 100) % 17).float()
print([int(value) for value in ops.sum_rows(rows).tolist()])
