// Read before each of hipCUB's headers on the HIP route.
// With 32 lanes, the `hipcub` that hipify wrote is our CUB.
#include <dcuforge/compiler.h>

#if defined(DCUFORGE_GPU_COMPILER) && DCUFORGE_WARP == 32 && !defined(DCUFORGE_HIP_VIEW)
#include <dcuforge/cuda/cub.h>

#define hipcub DCUFORGE_CUB
#undef HIPCUB_WARP_THREADS
#undef HIPCUB_DEVICE_WARP_THREADS
#undef HIPCUB_HOST_WARP_THREADS
#define HIPCUB_WARP_THREADS 32
#define HIPCUB_DEVICE_WARP_THREADS 32
#define HIPCUB_HOST_WARP_THREADS 32
#endif
