// Halves and bfloat16 on the HIP route, beside torch's types. The status counts the faults.
#include <hip/hip_runtime.h>

#include <c10/util/BFloat16.h>
#include <cuda_bf16.h>
#include <hip/hip_fp16.h>

__global__ void count_faults(int* faults, float one_and_a_half) {
  const half2 pair = __floats2half2_rn(one_and_a_half, 3);
  *faults = __half2float(__hfma2(pair, pair, __shfl_xor(pair, 0)).y) != 12;
  *faults += __half_as_ushort(__float2half_ru(one_and_a_half + 0.0001f)) != 0x3e01;
  *faults += __float2half(NAN * one_and_a_half) <= pair.x;

  const nv_bfloat16 bfloat = __float2bfloat16(one_and_a_half);
  const auto torchs = static_cast<c10::BFloat16>(bfloat * bfloat);
  *faults += __bfloat16_as_ushort(static_cast<nv_bfloat16>(torchs)) != 0x4010;
  c10::BFloat16 assigned = bfloat;
  *faults += assigned.x != 0x3fc0;
  assigned = __float2bfloat16(-one_and_a_half);
  *faults += assigned.x != 0xbfc0;
}

int main() {
  int *on_device, faults = 100;
  if (hipMalloc(&on_device, sizeof faults) != hipSuccess) return faults;
  count_faults<<<1, 1>>>(on_device, 1.5f);
  if (hipMemcpy(&faults, on_device, sizeof faults, hipMemcpyDeviceToHost) != hipSuccess) return 100;
  return faults;
}
