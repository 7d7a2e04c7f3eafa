// The qualifiers of CUDA's C++. For the host's compiler most mean nothing.
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__
#pragma GCC system_header
#include <dcuforge/compiler.h>

#ifdef DCUFORGE_GPU_COMPILER
// HIP's runtime defines some of these, so it must come first.
#include <dcuforge/hip_view/enter.h>
#include <dcuforge/hip_view/leave.h>

namespace dcuforge::layer {

// Only the first bound limits a launch. The others are hints, and HIP's mean something else.
constexpr unsigned most_threads(long long threads, long long = 0, long long = 0) {
  return threads > 0 && threads < 1024 ? threads : 1024;
}

}  // namespace dcuforge::layer

#undef __launch_bounds__
#define __launch_bounds__(...) \
  __attribute__((amdgpu_flat_work_group_size(1, ::dcuforge::layer::most_threads(__VA_ARGS__))))
#define __cluster_dims__(...) DCUFORGE_UNAVAILABLE("the GPU has no clusters of blocks")

#else

#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#ifndef __managed__
#define __managed__
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#define __launch_bounds__(...)
#define __cluster_dims__(...)

#endif

#undef __align__
#define __align__(...) __attribute__((aligned(__VA_ARGS__)))
#define __builtin_align__(...) __align__(__VA_ARGS__)
#define __grid_constant__
#define __maxnreg__(...)
#define __inline_hint__
#define __device_builtin__
#define __cudart_builtin__
#define CUDARTAPI
#define CUDART_CB

#endif
