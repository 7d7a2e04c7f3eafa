// Texture objects and surface objects, as the host makes them.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/arrays.h>

// Each holds the address that is HIP's handle.
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

typedef enum cudaResourceType {
  cudaResourceTypeArray,
  cudaResourceTypeMipmappedArray,
  cudaResourceTypeLinear,
  cudaResourceTypePitch2D
} cudaResourceType;

typedef struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      cudaMipmappedArray_t mipmap;
    } mipmap;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
} cudaResourceDesc;

// Views that read a resource in another format are left out: a program can only pass null.
typedef struct cudaResourceViewDesc cudaResourceViewDesc;

typedef enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
} cudaTextureAddressMode;

typedef enum cudaTextureFilterMode {
  cudaFilterModePoint,
  cudaFilterModeLinear
} cudaTextureFilterMode;

typedef enum cudaTextureReadMode {
  cudaReadModeElementType,
  cudaReadModeNormalizedFloat
} cudaTextureReadMode;

typedef enum cudaSurfaceBoundaryMode {
  cudaBoundaryModeZero,
  cudaBoundaryModeClamp,
  cudaBoundaryModeTrap
} cudaSurfaceBoundaryMode;

typedef struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
} cudaTextureDesc;

DCUFORGE_API cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                     const cudaTextureDesc* reading,
                                     const cudaResourceViewDesc* view) {
  cudaTextureDesc how;
  int axis;
  DCUFORGE_NEED(reading && !view);
  how = *reading;
  // CUDA clamps where it is asked to wrap or mirror coordinates that are not normalized.
  for (axis = 0; axis < 3 && !how.normalizedCoords; axis++) {
    if (how.addressMode[axis] != cudaAddressModeBorder)
      how.addressMode[axis] = cudaAddressModeClamp;
  }
  return DCUFORGE_STATUS(hipCreateTextureObject(DCUFORGE_AS(hipTextureObject_t, object),
                                                DCUFORGE_AS(hipResourceDesc, resource),
                                                DCUFORGE_AS(hipTextureDesc, &how), 0));
}

DCUFORGE_CALL(cudaDestroyTextureObject, (cudaTextureObject_t object),
              hipDestroyTextureObject((hipTextureObject_t)object))
DCUFORGE_CALL(cudaGetTextureObjectResourceDesc,
              (cudaResourceDesc * resource, cudaTextureObject_t object),
              hipGetTextureObjectResourceDesc(DCUFORGE_AS(hipResourceDesc, resource),
                                              (hipTextureObject_t)object))
DCUFORGE_CALL(cudaGetTextureObjectTextureDesc,
              (cudaTextureDesc * reading, cudaTextureObject_t object),
              hipGetTextureObjectTextureDesc(DCUFORGE_AS(hipTextureDesc, reading),
                                             (hipTextureObject_t)object))
DCUFORGE_CALL(cudaCreateSurfaceObject,
              (cudaSurfaceObject_t * object, const cudaResourceDesc* resource),
              hipCreateSurfaceObject(DCUFORGE_AS(hipSurfaceObject_t, object),
                                     DCUFORGE_AS(hipResourceDesc, resource)))
DCUFORGE_CALL(cudaDestroySurfaceObject, (cudaSurfaceObject_t object),
              hipDestroySurfaceObject((hipSurfaceObject_t)object))
