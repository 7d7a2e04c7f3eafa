// Marks and ranges for NVIDIA's profilers. They do nothing, as on CUDA when no profiler listens.
#pragma once
#pragma GCC system_header
#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
    nvtxStringHandle_t registered;
  } message;
} nvtxEventAttributes_t;

#define DCUFORGE_IGNORED(name, ...) \
  static __inline__ void name(__VA_ARGS__) {}
#define DCUFORGE_GIVES(Result, value, name, ...) \
  static __inline__ Result name(__VA_ARGS__) { return value; }
#define DCUFORGE_UNTRACKED(...) DCUFORGE_GIVES(int, NVTX_NO_PUSH_POP_TRACKING, __VA_ARGS__)
#define DCUFORGE_MARKS(prefix, suffix, ...)                  \
  DCUFORGE_IGNORED(prefix##Mark##suffix, __VA_ARGS__)        \
  DCUFORGE_UNTRACKED(prefix##RangePush##suffix, __VA_ARGS__) \
  DCUFORGE_GIVES(nvtxRangeId_t, 0, prefix##RangeStart##suffix, __VA_ARGS__)

DCUFORGE_MARKS(nvtx, A, const char* text)
DCUFORGE_MARKS(nvtx, W, const wchar_t* text)
DCUFORGE_MARKS(nvtx, Ex, const nvtxEventAttributes_t* event)
DCUFORGE_MARKS(nvtxDomain, Ex, nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event)
DCUFORGE_UNTRACKED(nvtxRangePop, void)
DCUFORGE_UNTRACKED(nvtxDomainRangePop, nvtxDomainHandle_t domain)
DCUFORGE_IGNORED(nvtxRangeEnd, nvtxRangeId_t range)
DCUFORGE_IGNORED(nvtxDomainRangeEnd, nvtxDomainHandle_t domain, nvtxRangeId_t range)
DCUFORGE_GIVES(nvtxDomainHandle_t, 0, nvtxDomainCreateA, const char* name)
DCUFORGE_GIVES(nvtxStringHandle_t, 0, nvtxDomainRegisterStringA, nvtxDomainHandle_t domain,
               const char* text)
DCUFORGE_IGNORED(nvtxDomainDestroy, nvtxDomainHandle_t domain)
DCUFORGE_IGNORED(nvtxInitialize, const void* reserved)
DCUFORGE_IGNORED(nvtxNameCategoryA, uint32_t category, const char* name)
DCUFORGE_IGNORED(nvtxNameOsThreadA, uint32_t thread, const char* name)

#undef DCUFORGE_MARKS
#undef DCUFORGE_UNTRACKED
#undef DCUFORGE_GIVES
#undef DCUFORGE_IGNORED

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
