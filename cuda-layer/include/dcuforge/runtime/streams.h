// Streams and events. Their handles are HIP's, so they pass to HIP's libraries and to torch.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/status.h>

// A header that avoids CUDA's declares the handles itself, by these names.
#define CUstream_st ihipStream_t
#define CUevent_st ihipEvent_t
typedef hipStream_t cudaStream_t;
typedef hipEvent_t cudaEvent_t;
typedef void (*cudaHostFn_t)(void* data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void* data);

// HIP 5 has no handle for the legacy stream but the null one.
#define cudaStreamLegacy ((cudaStream_t)0)
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
// It must then be the stream 0, which stays the legacy one: that keeps more order, not less.
#define cudaStreamPerThread cudaStreamLegacy
#else
#define cudaStreamPerThread hipStreamPerThread
#endif
#define cudaStreamDefault 0x00
#define cudaStreamNonBlocking 0x01
#define cudaEventDefault 0x00
#define cudaEventBlockingSync 0x01
#define cudaEventDisableTiming 0x02
#define cudaEventInterprocess 0x04
#define cudaEventRecordDefault 0x00
#define cudaEventRecordExternal 0x01
#define cudaEventWaitDefault 0x00
#define cudaEventWaitExternal 0x01

DCUFORGE_CALL(cudaStreamCreate, (cudaStream_t * stream), hipStreamCreate(stream))
DCUFORGE_CALL(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags),
              hipStreamCreateWithFlags(stream, flags))
DCUFORGE_CALL(cudaStreamDestroy, (cudaStream_t stream), hipStreamDestroy(stream))
DCUFORGE_CALL(cudaStreamSynchronize, (cudaStream_t stream), hipStreamSynchronize(stream))
DCUFORGE_CALL(cudaStreamQuery, (cudaStream_t stream), hipStreamQuery(stream))
DCUFORGE_CALL(cudaStreamGetFlags, (cudaStream_t stream, unsigned* flags),
              hipStreamGetFlags(stream, flags))
DCUFORGE_CALL(cudaStreamGetPriority, (cudaStream_t stream, int* priority),
              hipStreamGetPriority(stream, priority))
DCUFORGE_CALL(cudaStreamWaitEvent,
              (cudaStream_t stream, cudaEvent_t event, unsigned flags DCUFORGE_OR(0)),
              hipStreamWaitEvent(stream, event, flags))
DCUFORGE_CALL(cudaStreamAddCallback,
              (cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags),
              hipStreamAddCallback(stream, (hipStreamCallback_t)callback, data, flags))
DCUFORGE_CALL(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void* data),
              hipLaunchHostFunc(stream, function, data))

// On CUDA the default priority, 0, is also the least. HIP has one below it.
DCUFORGE_API cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  int hips_least, hips_greatest;
  DCUFORGE_TRY(DCUFORGE_STATUS(hipDeviceGetStreamPriorityRange(&hips_least, &hips_greatest)));
  if (least) *least = 0;
  if (greatest) *greatest = hips_greatest;
  return cudaSuccess;
}

DCUFORGE_API cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  int least, greatest;
  DCUFORGE_TRY(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  if (priority > least) priority = least;
  if (priority < greatest) priority = greatest;
  return DCUFORGE_STATUS(hipStreamCreateWithPriority(stream, flags, priority));
}

DCUFORGE_CALL(cudaEventCreate, (cudaEvent_t * event), hipEventCreate(event))
DCUFORGE_CALL(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags),
              hipEventCreateWithFlags(event, flags))
DCUFORGE_CALL(cudaEventDestroy, (cudaEvent_t event), hipEventDestroy(event))
DCUFORGE_CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream DCUFORGE_OR(0)),
              hipEventRecord(event, stream))
DCUFORGE_CALL(cudaEventRecordWithFlags,
              (cudaEvent_t event, cudaStream_t stream DCUFORGE_OR(0),
               unsigned flags DCUFORGE_OR(0)),
              flags ? hipErrorNotSupported : hipEventRecord(event, stream))
DCUFORGE_CALL(cudaEventSynchronize, (cudaEvent_t event), hipEventSynchronize(event))
DCUFORGE_CALL(cudaEventQuery, (cudaEvent_t event), hipEventQuery(event))
DCUFORGE_CALL(cudaEventElapsedTime, (float* milliseconds, cudaEvent_t start, cudaEvent_t stop),
              hipEventElapsedTime(milliseconds, start, stop))
