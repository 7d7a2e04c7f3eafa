// On the CUDA route, only the layer may read HIP's runtime.
#pragma GCC system_header
#if defined(DCUFORGE_CUDA_ARCH) && !defined(DCUFORGE_HIP_VIEW)
#error "this source is compiled as CUDA, but includes a header of HIP's. Build it with --route hip"
#endif
#include_next <hip/hip_runtime.h>
