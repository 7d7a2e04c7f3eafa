// HIP 6.2 has these names itself, and the shims have them too.
// A call must be neither ambiguous nor the shim's.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

// The shim's would be of 32 bits here.
#define IS_HIPS(call) static_assert(std::is_same<decltype(call), unsigned long long>::value, #call)

__global__ void choose(float* one, __hip_bfloat162* two) {
  IS_HIPS(__ballot_sync(~0ull, 1));
  IS_HIPS(__activemask());
  *one =
      __shfl_sync(~0ull, *one, 0) + __any_sync(~0ull, 1) + __bfloat162float(__float2bfloat16(*one));
  *two = __hmax2(*two, __float22bfloat162_rn(make_float2(1, 2)));
}
