#include <ATen/cuda/AsmUtils.cuh>
#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/native/cuda/block_reduce.cuh>

__global__ void unported_kernel(int* out) {
  __shared__ int shared[C10_WARP_SIZE];
  const int of_block = at::native::cuda_utils::BlockReduceSum(1, shared),
            of_warp = at::native::cuda_utils::WarpReduceSum(1);
  const int first = WARP_SHFL(int(threadIdx.x), 0), votes = __popc(__ballot_sync(0xffffffff, 1));
  auto next = threadIdx.x;
  next += blockDim.x;
  if (threadIdx.x == 0)
    out[0] = warpSize, out[1] = C10_WARP_SIZE, out[2] = of_block, out[3] = of_warp, out[4] = votes;
  if (threadIdx.x == 40) {
    out[5] = first, out[6] = next;
    out[7] = at::cuda::getLaneId(), out[8] = __popcll(at::cuda::getLaneMaskGt());
  }
}

extern "C" void unported(int* out) { unported_kernel<<<1, 96>>>(out); }
