// CUB, over hipCUB. hipCUB's warp has 64 lanes, so each of its names is taken over by itself,
// where that width does not show. A name that is not here is unknown, and stops the build.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#ifndef DCUFORGE_GPU_COMPILER
#error "CUB needs a compiler for the GPU: include it from a .cu file"
#endif

#include <dcuforge/cuda/cub/blocks.h>
#include <dcuforge/cuda/cub/threads.h>
#include <dcuforge/cuda/cub/unchanged.h>
#include <dcuforge/cuda/cub/warps.h>

#ifndef DCUFORGE_PORTED
#include <dcuforge/cuda/cub/accumulations.h>
#include <dcuforge/cuda/cub/devices.h>
#include <dcuforge/cuda/cub/macros.h>
#include <dcuforge/cuda/std.h>
#endif
