// hipify leaves this name alone. With 64 lanes the groups are HIP's, and a shim may add to them.
#pragma once
#if DCUFORGE_WARP == 64
#include_next <cooperative_groups/memcpy_async.h>
#else
#include <dcuforge/cuda/groups.h>
#endif
