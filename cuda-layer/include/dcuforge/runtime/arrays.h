// Memory of three dimensions, and CUDA's arrays.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/copies.h>

#define cudaArrayDefault 0x00
#define cudaArrayLayered 0x01
#define cudaArraySurfaceLoadStore 0x02
#define cudaArrayCubemap 0x04
#define cudaArrayTextureGather 0x08

typedef struct cudaArray* cudaArray_t;
typedef const struct cudaArray* cudaArray_const_t;
typedef struct cudaMipmappedArray* cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray* cudaMipmappedArray_const_t;

typedef enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone
} cudaChannelFormatKind;

typedef struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
} cudaChannelFormatDesc;

typedef struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
} cudaPitchedPtr;

typedef struct cudaExtent {
  size_t width, height, depth;
} cudaExtent;

typedef struct cudaPos {
  size_t x, y, z;
} cudaPos;

typedef struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
} cudaMemcpy3DParms;

static __inline__ cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                              cudaChannelFormatKind kind) {
  const cudaChannelFormatDesc made = {x, y, z, w, kind};
  return made;
}

static __inline__ cudaPitchedPtr make_cudaPitchedPtr(void* memory, size_t pitch, size_t width,
                                                     size_t height) {
  const cudaPitchedPtr made = {memory, pitch, width, height};
  return made;
}

static __inline__ cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  const cudaExtent made = {width, height, depth};
  return made;
}

static __inline__ cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  const cudaPos made = {x, y, z};
  return made;
}

#define DCUFORGE_EXTENT make_hipExtent(extent.width, extent.height, extent.depth)
#define DCUFORGE_PITCHED make_hipPitchedPtr(to.ptr, to.pitch, to.xsize, to.ysize)
#define DCUFORGE_FORMAT DCUFORGE_AS(hipChannelFormatDesc, format)

DCUFORGE_CALL(cudaMalloc3D, (cudaPitchedPtr * memory, cudaExtent extent),
              hipMalloc3D(DCUFORGE_AS(hipPitchedPtr, memory), DCUFORGE_EXTENT))
DCUFORGE_CALL(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent),
              hipMemset3D(DCUFORGE_PITCHED, value, DCUFORGE_EXTENT))
DCUFORGE_CALL(cudaMemset3DAsync,
              (cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemset3DAsync(DCUFORGE_PITCHED, value, DCUFORGE_EXTENT, stream))
DCUFORGE_CALL(cudaMemcpy3D, (const cudaMemcpy3DParms* copy),
              hipMemcpy3D(DCUFORGE_AS(hipMemcpy3DParms, copy)))
DCUFORGE_CALL(cudaMemcpy3DAsync,
              (const cudaMemcpy3DParms* copy, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpy3DAsync(DCUFORGE_AS(hipMemcpy3DParms, copy), stream))

DCUFORGE_CALL(cudaMallocArray,
              (cudaArray_t * array, const cudaChannelFormatDesc* format, size_t width,
               size_t height DCUFORGE_OR(0), unsigned flags DCUFORGE_OR(0)),
              hipMallocArray((hipArray_t*)array, DCUFORGE_FORMAT, width, height, flags))
DCUFORGE_CALL(cudaMalloc3DArray,
              (cudaArray_t * array, const cudaChannelFormatDesc* format, cudaExtent extent,
               unsigned flags DCUFORGE_OR(0)),
              hipMalloc3DArray((hipArray_t*)array, DCUFORGE_FORMAT, DCUFORGE_EXTENT, flags))
DCUFORGE_CALL(cudaFreeArray, (cudaArray_t array),
              array ? hipFreeArray((hipArray_t)array) : hipSuccess)
DCUFORGE_CALL(cudaGetChannelDesc, (cudaChannelFormatDesc * format, cudaArray_const_t array),
              hipGetChannelDesc(DCUFORGE_FORMAT, (hipArray_t)array))
DCUFORGE_CALL(cudaArrayGetInfo,
              (cudaChannelFormatDesc * format, cudaExtent* extent, unsigned* flags,
               cudaArray_t array),
              hipArrayGetInfo(DCUFORGE_FORMAT, DCUFORGE_AS(hipExtent, extent), flags,
                              (hipArray_t)array))
DCUFORGE_CALL(cudaMallocMipmappedArray,
              (cudaMipmappedArray_t * array, const cudaChannelFormatDesc* format, cudaExtent extent,
               unsigned levels, unsigned flags DCUFORGE_OR(0)),
              hipMallocMipmappedArray((hipMipmappedArray_t*)array, DCUFORGE_FORMAT, DCUFORGE_EXTENT,
                                      levels, flags))
DCUFORGE_CALL(cudaGetMipmappedArrayLevel,
              (cudaArray_t * found, cudaMipmappedArray_const_t array, unsigned level),
              hipGetMipmappedArrayLevel((hipArray_t*)found, (hipMipmappedArray_t)array, level))
DCUFORGE_CALL(cudaFreeMipmappedArray, (cudaMipmappedArray_t array),
              hipFreeMipmappedArray((hipMipmappedArray_t)array))

#undef DCUFORGE_FORMAT
#undef DCUFORGE_PITCHED
#undef DCUFORGE_EXTENT

DCUFORGE_CALL(cudaMemcpyToArray,
              (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
               cudaMemcpyKind kind),
              hipMemcpyToArray((hipArray_t)to, x, y, from, bytes, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpyFromArray,
              (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
               cudaMemcpyKind kind),
              hipMemcpyFromArray(to, (hipArray_t)from, x, y, bytes, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpy2DToArray,
              (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
               size_t height, cudaMemcpyKind kind),
              hipMemcpy2DToArray((hipArray_t)to, x, y, from, pitch, width, height,
                                 (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpy2DToArrayAsync,
              (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
               size_t height, cudaMemcpyKind kind, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpy2DToArrayAsync((hipArray_t)to, x, y, from, pitch, width, height,
                                      (hipMemcpyKind)kind, stream))
DCUFORGE_CALL(cudaMemcpy2DFromArray,
              (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
               size_t height, cudaMemcpyKind kind),
              hipMemcpy2DFromArray(to, pitch, (hipArray_t)from, x, y, width, height,
                                   (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpy2DFromArrayAsync,
              (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
               size_t height, cudaMemcpyKind kind, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpy2DFromArrayAsync(to, pitch, (hipArray_t)from, x, y, width, height,
                                        (hipMemcpyKind)kind, stream))
