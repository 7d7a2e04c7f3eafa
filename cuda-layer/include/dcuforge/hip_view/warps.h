// HIP's warp has 64 lanes, and CUDA's has 32.
#pragma GCC system_header

// clang-format off
DCUFORGE_KEEP(warpSize) DCUFORGE_KEEP(__shfl) DCUFORGE_KEEP(__shfl_up) DCUFORGE_KEEP(__shfl_down)
DCUFORGE_KEEP(__shfl_xor) DCUFORGE_KEEP(__ballot) DCUFORGE_KEEP(__any) DCUFORGE_KEEP(__all)
DCUFORGE_KEEP(__activemask) DCUFORGE_KEEP(__syncwarp) DCUFORGE_KEEP(__shfl_sync)
DCUFORGE_KEEP(__shfl_up_sync) DCUFORGE_KEEP(__shfl_down_sync) DCUFORGE_KEEP(__shfl_xor_sync)
DCUFORGE_KEEP(__ballot_sync) DCUFORGE_KEEP(__any_sync) DCUFORGE_KEEP(__all_sync)
DCUFORGE_KEEP(__match_any) DCUFORGE_KEEP(__match_all) DCUFORGE_KEEP(__match_any_sync)
DCUFORGE_KEEP(__match_all_sync) DCUFORGE_KEEP(__reduce_add_sync) DCUFORGE_KEEP(__reduce_min_sync)
DCUFORGE_KEEP(__reduce_max_sync) DCUFORGE_KEEP(__reduce_and_sync) DCUFORGE_KEEP(__reduce_or_sync)
DCUFORGE_KEEP(__reduce_xor_sync) DCUFORGE_KEEP(hipcub)
// clang-format on

#ifdef DCUFORGE_HIP_VIEW
#undef hipcub
#define warpSize hip_warpSize
#define __shfl hip__shfl
#define __shfl_up hip__shfl_up
#define __shfl_down hip__shfl_down
#define __shfl_xor hip__shfl_xor
#define __ballot hip__ballot
#define __any hip__any
#define __all hip__all
#define __activemask hip__activemask
#define __syncwarp hip__syncwarp
#define __shfl_sync hip__shfl_sync
#define __shfl_up_sync hip__shfl_up_sync
#define __shfl_down_sync hip__shfl_down_sync
#define __shfl_xor_sync hip__shfl_xor_sync
#define __ballot_sync hip__ballot_sync
#define __any_sync hip__any_sync
#define __all_sync hip__all_sync
#define __match_any hip__match_any
#define __match_all hip__match_all
#define __match_any_sync hip__match_any_sync
#define __match_all_sync hip__match_all_sync
#define __reduce_add_sync hip__reduce_add_sync
#define __reduce_min_sync hip__reduce_min_sync
#define __reduce_max_sync hip__reduce_max_sync
#define __reduce_and_sync hip__reduce_and_sync
#define __reduce_or_sync hip__reduce_or_sync
#define __reduce_xor_sync hip__reduce_xor_sync
#endif
