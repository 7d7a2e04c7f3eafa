// c10::Half converts both to float and to __half, so HIP's overloads are ambiguous for it.
// These are templates, so a project's own plain overloads, or a newer torch's, win over them.
#if defined(__HIPCC__) && defined(__cplusplus) && !defined(DCUFORGE_HALF_INTRINSICS)
#define DCUFORGE_HALF_INTRINSICS
#include <hip/hip_runtime.h>

#include <type_traits>

namespace c10 {
struct Half;
struct BFloat16;
}  // namespace c10

namespace dcuforge {
template <class T>
using if_torch_half = typename std::enable_if<
    std::is_same<T, c10::Half>::value || std::is_same<T, c10::BFloat16>::value, T>::type;

template <class T>
__device__ inline T from_bits(int bits) {
  return T(static_cast<unsigned short>(bits), T::from_bits());
}
}  // namespace dcuforge

// The CUDA layer's shuffles on 32 lanes take any type.
#if !(defined(DCUFORGE_WARP) && DCUFORGE_WARP == 32)
#define DCUFORGE_SHUFFLE(name, Lane)                                                            \
  template <class T>                                                                            \
  __device__ inline dcuforge::if_torch_half<T> name(T value, Lane lane, int width = warpSize) { \
    return dcuforge::from_bits<T>(name(static_cast<int>(value.x), lane, width));                \
  }
DCUFORGE_SHUFFLE(__shfl, int)
DCUFORGE_SHUFFLE(__shfl_up, unsigned)
DCUFORGE_SHUFFLE(__shfl_down, unsigned)
DCUFORGE_SHUFFLE(__shfl_xor, int)
#undef DCUFORGE_SHUFFLE
#endif

template <class T>
__device__ inline dcuforge::if_torch_half<T> __ldg(const T* address) {
  return *address;
}
#endif
