// A kernel's reads of texture objects, and its reads and writes of surface objects.
// Each calls HIP's function of the same name, whose handle and vectors are other types.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/base.h>
#include <dcuforge/runtime/textures.h>

namespace dcuforge::layer {

template <class Scalar>
using HipsChannel = std::conditional_t<std::is_same<Scalar, signed char>::value, char, Scalar>;

template <class Texel, bool = std::is_class<Texel>::value>
struct HipsTexel {
  using Type = HipsChannel<Texel>;
};

template <class Vector>
struct HipsTexel<Vector, true> {
  using Channel = HipsChannel<decltype(Vector::x)>;
  using Type = HIP_vector_type<Channel, sizeof(Vector) / sizeof(Channel)>;
};

template <class Texel>
DCUFORGE_DEVICE auto for_hip(Texel texel) {
  return bit_cast<typename HipsTexel<Texel>::Type>(texel);
}

}  // namespace dcuforge::layer

#define DCUFORGE_EACH(...) __VA_ARGS__
#define DCUFORGE_FETCH(name, parameters, ...)                                                  \
  template <class Texel>                                                                       \
  DCUFORGE_DEVICE Texel name(cudaTextureObject_t object, DCUFORGE_EACH parameters) {           \
    using namespace dcuforge::layer;                                                           \
    return bit_cast<Texel>(                                                                    \
        name<typename HipsTexel<Texel>::Type>(hipTextureObject_t(object), __VA_ARGS__));       \
  }                                                                                            \
  template <class Texel>                                                                       \
  DCUFORGE_DEVICE void name(Texel* to, cudaTextureObject_t object, DCUFORGE_EACH parameters) { \
    *to = name<Texel>(object, __VA_ARGS__);                                                    \
  }

// The GPU reads zeros outside a surface, and drops writes there.
#define DCUFORGE_BOUNDARY(id)            \
  if (boundary == cudaBoundaryModeClamp) \
  DCUFORGE_STOP(id, "the coordinates of a surface cannot be clamped")
#define DCUFORGE_MODE cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap
#define DCUFORGE_SURFACE(name, parameters, ...)                                                    \
  template <class Texel>                                                                           \
  DCUFORGE_DEVICE Texel name##read(cudaSurfaceObject_t object, DCUFORGE_EACH parameters,           \
                                   DCUFORGE_MODE) {                                                \
    DCUFORGE_BOUNDARY(surface);                                                                    \
    typename dcuforge::layer::HipsTexel<Texel>::Type texel;                                        \
    name##read(&texel, hipSurfaceObject_t(object), __VA_ARGS__);                                   \
    return dcuforge::layer::bit_cast<Texel>(texel);                                                \
  }                                                                                                \
  template <class Texel>                                                                           \
  DCUFORGE_DEVICE void name##read(Texel* to, cudaSurfaceObject_t object, DCUFORGE_EACH parameters, \
                                  DCUFORGE_MODE) {                                                 \
    *to = name##read<Texel>(object, __VA_ARGS__, boundary);                                        \
  }                                                                                                \
  template <class Texel>                                                                           \
  DCUFORGE_DEVICE void name##write(Texel texel, cudaSurfaceObject_t object,                        \
                                   DCUFORGE_EACH parameters, DCUFORGE_MODE) {                      \
    DCUFORGE_BOUNDARY(surface);                                                                    \
    name##write(dcuforge::layer::for_hip(texel), hipSurfaceObject_t(object), __VA_ARGS__);         \
  }

// Some GPUs have no unit for images. HIP then marks its functions, so only a use is an error.
DCUFORGE_FETCH(tex1Dfetch, (int x), x)
DCUFORGE_FETCH(tex1D, (float x), x)
DCUFORGE_FETCH(tex2D, (float x, float y), x, y)
DCUFORGE_FETCH(tex3D, (float x, float y, float z), x, y, z)
DCUFORGE_FETCH(tex1DLayered, (float x, int slice), x, slice)
DCUFORGE_FETCH(tex2DLayered, (float x, float y, int slice), x, y, slice)
DCUFORGE_FETCH(tex1DLod, (float x, float level), x, level)
DCUFORGE_FETCH(tex2DLod, (float x, float y, float level), x, y, level)
DCUFORGE_FETCH(tex3DLod, (float x, float y, float z, float level), x, y, z, level)
DCUFORGE_SURFACE(surf1D, (int x), x)
DCUFORGE_SURFACE(surf2D, (int x, int y), x, y)
DCUFORGE_SURFACE(surf3D, (int x, int y, int z), x, y, z)

#undef DCUFORGE_SURFACE
#undef DCUFORGE_MODE
#undef DCUFORGE_BOUNDARY
#undef DCUFORGE_FETCH
#undef DCUFORGE_EACH
