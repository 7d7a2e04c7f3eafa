// Streams and events. All work is done when the call that asks for it returns, so a stream is
// always idle.
#include <chrono>
#include "emulator.h"

using Clock = std::chrono::steady_clock;

struct ihipStream_t {
  unsigned flags;
  int priority, card;
};

struct ihipEvent_t {
  unsigned flags;
  bool is_recorded;
  Clock::time_point time;
};

// Small numbers stand for the default streams.
static bool is_created(hipStream_t stream) { return reinterpret_cast<uintptr_t>(stream) > 2; }

API hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  return stream ? answer(stream, new ihipStream_t{flags, priority, current_card()})
                : failed(hipErrorInvalidValue);
}

API hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

API hipError_t hipStreamCreate(hipStream_t* stream) {
  return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

API hipError_t hipStreamDestroy(hipStream_t stream) {
  if (is_created(stream)) delete stream;
  return unless(is_created(stream), hipErrorInvalidHandle);
}

API hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return answer(flags, is_created(stream) ? stream->flags : 0);
}

API hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return answer(priority, is_created(stream) ? stream->priority : 0);
}

API hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 1;
  if (greatest) *greatest = -1;
  return hipSuccess;
}

API int hipGetStreamDeviceId(hipStream_t stream) {
  return is_created(stream) ? stream->card : current_card();
}
API hipError_t hipDeviceSynchronize() { return waited(); }
API hipError_t hipStreamSynchronize(hipStream_t) { return waited(); }
API hipError_t hipStreamQuery(hipStream_t) { return waited(); }
API hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t event, unsigned) {
  return unless(event, hipErrorInvalidHandle);
}

API hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus* status) {
  return answer(status, hipStreamCaptureStatusNone);
}

API hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                          unsigned long long*, hipGraph_t*, const hipGraphNode_t**,
                                          size_t*) {
  return hipStreamIsCapturing(stream, status);
}

API hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                    unsigned) {
  if (callback) callback(stream, hipSuccess, data);
  return unless(callback, hipErrorInvalidValue);
}

API hipError_t hipLaunchHostFunc(hipStream_t, void (*function)(void*), void* data) {
  if (function) function(data);
  return unless(function, hipErrorInvalidValue);
}

API hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return event ? answer(event, new ihipEvent_t{flags, false, {}}) : failed(hipErrorInvalidValue);
}

API hipError_t hipEventCreate(hipEvent_t* event) {
  return hipEventCreateWithFlags(event, hipEventDefault);
}

API hipError_t hipEventDestroy(hipEvent_t event) {
  hipError_t error = unless(event, hipErrorInvalidHandle);
  delete event;
  return error;
}

API hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
  if (event) *event = {event->flags, true, Clock::now()};
  return unless(event, hipErrorInvalidHandle);
}

API hipError_t hipEventSynchronize(hipEvent_t event) {
  return event ? waited() : failed(hipErrorInvalidHandle);
}
API hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }

// This is the emulator's time, which says nothing of a card's.
API hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  auto has_time = [](hipEvent_t event) {
    return event && event->is_recorded && !(event->flags & hipEventDisableTiming);
  };
  if (!has_time(start) || !has_time(stop)) return failed(hipErrorInvalidHandle);
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(stop->time - start->time).count());
}
