// Streams and events.
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include "queues.h"

using Clock = std::chrono::steady_clock;

struct ihipStream_t {
  unsigned flags;
  int priority;
  Queue queue;
};

// The place in a stream at which an event was recorded.
struct Recording {
  std::atomic<bool> is_reached;
  Clock::time_point time;
};

struct ihipEvent_t {
  unsigned flags;
  std::shared_ptr<Recording> latest;
};

static std::mutex recordings;

// Null if the event has never been recorded.
static std::shared_ptr<Recording> latest_of(hipEvent_t event) {
  std::lock_guard<std::mutex> lock(recordings);
  return event->latest;
}

static bool is_pending(const std::shared_ptr<Recording>& recording) {
  return recording && !recording->is_reached;
}

// Small numbers stand for the default streams.
static bool is_created(hipStream_t stream) { return reinterpret_cast<uintptr_t>(stream) > 2; }

Queue queue_of(hipStream_t stream) {
  if (is_created(stream)) return stream->queue;
  if (stream != hipStreamPerThread) return {Queue::Kind::Legacy, current_card(), 0};
  static thread_local const uint64_t own_number = new_queue(Queue::Kind::Blocking).number;
  return {Queue::Kind::Blocking, current_card(), own_number};
}

API hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  auto kind = flags & hipStreamNonBlocking ? Queue::Kind::NonBlocking : Queue::Kind::Blocking;
  return stream ? answer(stream, new ihipStream_t{flags, priority, new_queue(kind)})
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

API int hipGetStreamDeviceId(hipStream_t stream) { return queue_of(stream).card; }

API hipError_t hipDeviceSynchronize() {
  finish_card(current_card());
  return waited();
}

API hipError_t hipStreamSynchronize(hipStream_t stream) {
  finish(queue_of(stream));
  return waited();
}

// Not to be ready is no failure, and is not kept as one.
API hipError_t hipStreamQuery(hipStream_t stream) {
  return is_finished(queue_of(stream)) ? waited() : hipErrorNotReady;
}

API hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) {
  if (!event) return failed(hipErrorInvalidHandle);
  auto recording = latest_of(event);
  if (is_pending(recording)) submit(queue_of(stream), [=] { return !is_pending(recording); });
  return hipSuccess;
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
  if (callback) submit_callback(queue_of(stream), [=] { callback(stream, hipSuccess, data); });
  return unless(callback, hipErrorInvalidValue);
}

API hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void*), void* data) {
  if (function) submit_callback(queue_of(stream), [=] { function(data); });
  return unless(function, hipErrorInvalidValue);
}

API hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return event ? answer(event, new ihipEvent_t{flags, nullptr}) : failed(hipErrorInvalidValue);
}

API hipError_t hipEventCreate(hipEvent_t* event) {
  return hipEventCreateWithFlags(event, hipEventDefault);
}

API hipError_t hipEventDestroy(hipEvent_t event) {
  hipError_t error = unless(event, hipErrorInvalidHandle);
  delete event;
  return error;
}

API hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  if (!event) return failed(hipErrorInvalidHandle);
  auto recording = std::make_shared<Recording>();
  submit(queue_of(stream), [=] {
    recording->time = Clock::now();
    recording->is_reached = true;
    return true;
  });
  std::lock_guard<std::mutex> lock(recordings);
  event->latest = recording;
  return hipSuccess;
}

API hipError_t hipEventSynchronize(hipEvent_t event) {
  if (!event) return failed(hipErrorInvalidHandle);
  auto recording = latest_of(event);
  wait_until([&] { return !is_pending(recording); });
  return waited();
}

API hipError_t hipEventQuery(hipEvent_t event) {
  if (!event) return failed(hipErrorInvalidHandle);
  return is_pending(latest_of(event)) ? hipErrorNotReady : waited();
}

// This is the emulator's time, which says nothing of a card's.
API hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  auto timed = [](hipEvent_t event) {
    return event && !(event->flags & hipEventDisableTiming) ? latest_of(event) : nullptr;
  };
  auto first = timed(start), last = timed(stop);
  if (!first || !last) return failed(hipErrorInvalidHandle);
  if (is_pending(first) || is_pending(last)) return hipErrorNotReady;
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(last->time - first->time).count());
}
