// Cooperative groups: cooperative_groups.h and the headers below it.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>

#ifndef DCUFORGE_GPU_COMPILER
namespace cooperative_groups {}
#elif DCUFORGE_WARP == 64
#include <dcuforge/hip_view/enter.h>
#include <hip/hip_cooperative_groups.h>
#include <dcuforge/hip_view/leave.h>
#else
#include <dcuforge/cuda/groups/collectives.h>
#include <dcuforge/cuda/groups/partitions.h>
#include <dcuforge/cuda/groups/refused.h>
#endif
