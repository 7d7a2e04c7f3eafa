// Copies and fills of linear memory, of rows, and of device variables.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/streams.h>

typedef enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
} cudaMemcpyKind;

DCUFORGE_CALL(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
              hipMemcpy(to, from, bytes, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpyAsync,
              (void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
               cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpyAsync(to, from, bytes, (hipMemcpyKind)kind, stream))
DCUFORGE_CALL(cudaMemcpyPeer,
              (void* to, int to_device, const void* from, int from_device, size_t bytes),
              hipMemcpyPeer(to, to_device, from, from_device, bytes))
DCUFORGE_CALL(cudaMemcpyPeerAsync,
              (void* to, int to_device, const void* from, int from_device, size_t bytes,
               cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpyPeerAsync(to, to_device, from, from_device, bytes, stream))
DCUFORGE_CALL(cudaMemcpy2D,
              (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t height, cudaMemcpyKind kind),
              hipMemcpy2D(to, to_pitch, from, from_pitch, width, height, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpy2DAsync,
              (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t height, cudaMemcpyKind kind, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, (hipMemcpyKind)kind,
                               stream))

DCUFORGE_CALL(cudaMemset, (void* to, int value, size_t bytes), hipMemset(to, value, bytes))
DCUFORGE_CALL(cudaMemsetAsync,
              (void* to, int value, size_t bytes, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemsetAsync(to, value, bytes, stream))
DCUFORGE_CALL(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
              hipMemset2D(to, pitch, value, width, height))
DCUFORGE_CALL(cudaMemset2DAsync,
              (void* to, size_t pitch, int value, size_t width, size_t height,
               cudaStream_t stream DCUFORGE_OR(0)),
              hipMemset2DAsync(to, pitch, value, width, height, stream))

DCUFORGE_CALL(cudaGetSymbolAddress, (void** address, const void* symbol),
              hipGetSymbolAddress(address, symbol))
DCUFORGE_CALL(cudaGetSymbolSize, (size_t* bytes, const void* symbol),
              hipGetSymbolSize(bytes, symbol))
DCUFORGE_CALL(cudaMemcpyToSymbol,
              (const void* symbol, const void* from, size_t bytes, size_t offset DCUFORGE_OR(0),
               cudaMemcpyKind kind DCUFORGE_OR(cudaMemcpyHostToDevice)),
              hipMemcpyToSymbol(symbol, from, bytes, offset, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpyFromSymbol,
              (void* to, const void* symbol, size_t bytes, size_t offset DCUFORGE_OR(0),
               cudaMemcpyKind kind DCUFORGE_OR(cudaMemcpyDeviceToHost)),
              hipMemcpyFromSymbol(to, symbol, bytes, offset, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaMemcpyToSymbolAsync,
              (const void* symbol, const void* from, size_t bytes, size_t offset,
               cudaMemcpyKind kind, cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpyToSymbolAsync(symbol, from, bytes, offset, (hipMemcpyKind)kind, stream))
DCUFORGE_CALL(cudaMemcpyFromSymbolAsync,
              (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
               cudaStream_t stream DCUFORGE_OR(0)),
              hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, (hipMemcpyKind)kind, stream))
