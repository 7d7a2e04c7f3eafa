// The ways to launch a kernel, and the attributes of a launch or a stream.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/streams.h>
#include <vector_types.h>

typedef enum cudaAccessProperty {
  cudaAccessPropertyNormal,
  cudaAccessPropertyStreaming,
  cudaAccessPropertyPersisting
} cudaAccessProperty;

typedef struct cudaAccessPolicyWindow {
  void* base_ptr;
  size_t num_bytes;
  float hitRatio;
  cudaAccessProperty hitProp, missProp;
} cudaAccessPolicyWindow;

typedef enum cudaSynchronizationPolicy {
  cudaSyncPolicyAuto = 1,
  cudaSyncPolicySpin,
  cudaSyncPolicyYield,
  cudaSyncPolicyBlockingSync
} cudaSynchronizationPolicy;

typedef enum cudaClusterSchedulingPolicy {
  cudaClusterSchedulingPolicyDefault,
  cudaClusterSchedulingPolicySpread,
  cudaClusterSchedulingPolicyLoadBalancing
} cudaClusterSchedulingPolicy;

typedef enum cudaLaunchMemSyncDomain {
  cudaLaunchMemSyncDomainDefault,
  cudaLaunchMemSyncDomainRemote
} cudaLaunchMemSyncDomain;

typedef struct cudaLaunchMemSyncDomainMap {
  unsigned char default_, remote;
} cudaLaunchMemSyncDomainMap;

typedef enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore,
  cudaLaunchAttributeAccessPolicyWindow,
  cudaLaunchAttributeCooperative,
  cudaLaunchAttributeSynchronizationPolicy,
  cudaLaunchAttributeClusterDimension,
  cudaLaunchAttributeClusterSchedulingPolicyPreference,
  cudaLaunchAttributeProgrammaticStreamSerialization,
  cudaLaunchAttributeProgrammaticEvent,
  cudaLaunchAttributePriority,
  cudaLaunchAttributeMemSyncDomainMap,
  cudaLaunchAttributeMemSyncDomain
} cudaLaunchAttributeID;

typedef union cudaLaunchAttributeValue {
  char pad[64];
  cudaAccessPolicyWindow accessPolicyWindow;
  int cooperative;
  cudaSynchronizationPolicy syncPolicy;
  struct {
    unsigned x, y, z;
  } clusterDim;
  cudaClusterSchedulingPolicy clusterSchedulingPolicyPreference;
  int programmaticStreamSerializationAllowed;
  struct {
    cudaEvent_t event;
    int flags, triggerAtBlockStart;
  } programmaticEvent;
  int priority;
  cudaLaunchMemSyncDomainMap memSyncDomainMap;
  cudaLaunchMemSyncDomain memSyncDomain;
} cudaLaunchAttributeValue;

typedef struct cudaLaunchAttribute_st {
  cudaLaunchAttributeID id;
  char pad[4];
  cudaLaunchAttributeValue val;
} cudaLaunchAttribute;

typedef struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;

#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttrValue cudaLaunchAttributeValue
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributeSynchronizationPolicy cudaLaunchAttributeSynchronizationPolicy
#define cudaStreamAttributeMemSyncDomainMap cudaLaunchAttributeMemSyncDomainMap
#define cudaStreamAttributeMemSyncDomain cudaLaunchAttributeMemSyncDomain
#define cudaStreamAttributePriority cudaLaunchAttributePriority

DCUFORGE_HINT(cudaStreamSetAttribute,
              (cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value))
DCUFORGE_HINT(cudaStreamCopyAttributes, (cudaStream_t to, cudaStream_t from))

#ifdef DCUFORGE_GPU_COMPILER
// clang calls this for <<<...>>>.
extern "C" hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                 cudaStream_t stream = nullptr);
#endif

static __inline__ hip_dim3 dcuforge_hips_sizes(dim3 sizes) {
  hip_dim3 same;
  same.x = sizes.x, same.y = sizes.y, same.z = sizes.z;
  return same;
}

DCUFORGE_CALL(cudaLaunchKernel,
              (const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
               cudaStream_t stream),
              hipLaunchKernel(kernel, dcuforge_hips_sizes(grid), dcuforge_hips_sizes(block),
                              arguments, shared_bytes, stream))
DCUFORGE_CALL(cudaLaunchCooperativeKernel,
              (const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
               cudaStream_t stream),
              hipLaunchCooperativeKernel(kernel, dcuforge_hips_sizes(grid),
                                         dcuforge_hips_sizes(block), arguments,
                                         (unsigned)shared_bytes, stream))

// The launch's value of that attribute, or null.
static __inline__ const cudaLaunchAttributeValue* dcuforge_attribute_of(
    const cudaLaunchConfig_t* launch, cudaLaunchAttributeID id) {
  unsigned at;
  for (at = 0; at < launch->numAttrs; at++) {
    if (launch->attrs[at].id == id) return &launch->attrs[at].val;
  }
  return 0;
}

// Other attributes only allow an overlap or tune a cache. The size of a cluster changes nothing,
// since a kernel that could observe its cluster is refused.
DCUFORGE_API cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel,
                                 void** arguments) {
  const cudaLaunchAttributeValue *together, *signal;
  DCUFORGE_NEED(launch);
  together = dcuforge_attribute_of(launch, cudaLaunchAttributeCooperative);
  signal = dcuforge_attribute_of(launch, cudaLaunchAttributeProgrammaticEvent);
  DCUFORGE_TRY((together && together->cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel)(
      kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes,
      launch->stream));
  return signal ? cudaEventRecord(signal->programmaticEvent.event, launch->stream) : cudaSuccess;
}
