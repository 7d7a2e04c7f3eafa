// CUB. hipCUB's warp has 64 lanes, so the algorithms for warps and blocks are ours, and each other
// name is taken over by itself. A name that is not here is unknown, and stops the build.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#ifndef DCUFORGE_GPU_COMPILER
#error "CUB needs a compiler for the GPU: include it from a .cu file"
#endif

#include <dcuforge/cuda/cub/threads.h>
#include <dcuforge/cuda/cub/traits.h>
#include <dcuforge/cuda/cub/unchanged.h>

#if DCUFORGE_WARP == 64
#include <dcuforge/cuda/cub/wavefronts.h>
#else
#include <dcuforge/cuda/cub/block_reduce.h>
#include <dcuforge/cuda/cub/block_scan.h>
#include <dcuforge/cuda/cub/exchanges.h>
#include <dcuforge/cuda/cub/histogram.h>
#include <dcuforge/cuda/cub/loads_and_stores.h>
#include <dcuforge/cuda/cub/merge_sort.h>
#include <dcuforge/cuda/cub/neighbours.h>
#include <dcuforge/cuda/cub/radix_sort.h>
#include <dcuforge/cuda/cub/run_lengths.h>
#include <dcuforge/cuda/cub/warps.h>
#endif

#ifndef DCUFORGE_PORTED
#include <dcuforge/cuda/cub/accumulations.h>
#include <dcuforge/cuda/cub/devices.h>
#include <dcuforge/cuda/cub/macros.h>
#include <dcuforge/cuda/std.h>
#endif
