// at::cuda::warp_size() under 32 lanes. It must come before torch's declaration, which then names
// this function. The label keeps it apart from libtorch's.
#pragma once
#pragma GCC system_header
#include <dcuforge/compiler.h>

#if DCUFORGE_WARP == 32 && defined(__cplusplus)
namespace at {
namespace cuda {

__attribute__((visibility("default"))) inline int warp_size() __asm__("dcuforge_warp_size");
inline int warp_size() { return 32; }

}  // namespace cuda
}  // namespace at
#endif
