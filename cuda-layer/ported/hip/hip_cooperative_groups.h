// With 32 lanes, ported source has CUDA's groups.
#pragma once
#if DCUFORGE_WARP == 64
#include_next <hip/hip_cooperative_groups.h>
#else
#include <dcuforge/cuda/groups.h>
#endif
