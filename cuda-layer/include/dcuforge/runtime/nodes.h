// The kinds of a graph's nodes: adding one, and changing it.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/arrays.h>
#include <dcuforge/runtime/graphs.h>
#include <dcuforge/runtime/launches.h>
#include <dcuforge/runtime/pools.h>

typedef struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
} cudaKernelNodeParams;

typedef struct cudaMemsetParams {
  void* dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} cudaMemsetParams;

typedef struct cudaHostNodeParams {
  cudaHostFn_t fn;
  void* userData;
} cudaHostNodeParams;

typedef struct cudaMemAllocNodeParams {
  cudaMemPoolProps poolProps;
  const cudaMemAccessDesc* accessDescs;
  size_t accessDescCount, bytesize;
  void* dptr;
} cudaMemAllocNodeParams;

// HIP has the members of these two in another order.
#define DCUFORGE_COPY_KERNEL(to, from)                                      \
  (to)->func = (from)->func, (to)->sharedMemBytes = (from)->sharedMemBytes, \
  (to)->kernelParams = (from)->kernelParams, (to)->extra = (from)->extra,   \
  memcpy((void*)&(to)->gridDim, &(from)->gridDim, sizeof(dim3)),            \
  memcpy((void*)&(to)->blockDim, &(from)->blockDim, sizeof(dim3))
#define DCUFORGE_COPY_MEMSET(to, from)                                               \
  (to)->dst = (from)->dst, (to)->pitch = (from)->pitch, (to)->value = (from)->value, \
  (to)->elementSize = (from)->elementSize, (to)->width = (from)->width,              \
  (to)->height = (from)->height
#define DCUFORGE_COPY_BYTES(to, from) memcpy(to, from, sizeof *(to))

#define DCUFORGE_NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
#define DCUFORGE_ITS_PLACE node, graph, after, count

#define DCUFORGE_TAKES_PARAMETERS(name, Ours, Hips, copy, leading, ...) \
  DCUFORGE_API cuda##name(__VA_ARGS__, const Ours* given) {             \
    Hips real;                                                          \
    DCUFORGE_NEED(given);                                               \
    copy(&real, given);                                                 \
    return DCUFORGE_STATUS(hip##name(DCUFORGE_EACH leading, &real));    \
  }
#define DCUFORGE_EACH(...) __VA_ARGS__
#define DCUFORGE_NODE(Kind, Ours, Hips, copy)                                                \
  DCUFORGE_TAKES_PARAMETERS(GraphAdd##Kind##Node, Ours, Hips, copy, (DCUFORGE_ITS_PLACE),    \
                            DCUFORGE_NEW_NODE)                                               \
  DCUFORGE_TAKES_PARAMETERS(Graph##Kind##NodeSetParams, Ours, Hips, copy, (node),            \
                            cudaGraphNode_t node)                                            \
  DCUFORGE_TAKES_PARAMETERS(GraphExec##Kind##NodeSetParams, Ours, Hips, copy, (ready, node), \
                            cudaGraphExec_t ready, cudaGraphNode_t node)                     \
  DCUFORGE_API cudaGraph##Kind##NodeGetParams(cudaGraphNode_t node, Ours* found) {           \
    Hips real;                                                                               \
    DCUFORGE_NEED(found);                                                                    \
    DCUFORGE_TRY(DCUFORGE_STATUS(hipGraph##Kind##NodeGetParams(node, &real)));               \
    copy(found, &real);                                                                      \
    return cudaSuccess;                                                                      \
  }

DCUFORGE_NODE(Kernel, cudaKernelNodeParams, hipKernelNodeParams, DCUFORGE_COPY_KERNEL)
DCUFORGE_NODE(Memset, cudaMemsetParams, hipMemsetParams, DCUFORGE_COPY_MEMSET)
DCUFORGE_NODE(Memcpy, cudaMemcpy3DParms, hipMemcpy3DParms, DCUFORGE_COPY_BYTES)
DCUFORGE_NODE(Host, cudaHostNodeParams, hipHostNodeParams, DCUFORGE_COPY_BYTES)

DCUFORGE_CALL(cudaGraphAddEmptyNode, (DCUFORGE_NEW_NODE), hipGraphAddEmptyNode(DCUFORGE_ITS_PLACE))
DCUFORGE_CALL(cudaGraphAddChildGraphNode, (DCUFORGE_NEW_NODE, cudaGraph_t child),
              hipGraphAddChildGraphNode(DCUFORGE_ITS_PLACE, child))
DCUFORGE_CALL(cudaGraphChildGraphNodeGetGraph, (cudaGraphNode_t node, cudaGraph_t* child),
              hipGraphChildGraphNodeGetGraph(node, child))
DCUFORGE_CALL(cudaGraphAddEventRecordNode, (DCUFORGE_NEW_NODE, cudaEvent_t event),
              hipGraphAddEventRecordNode(DCUFORGE_ITS_PLACE, event))
DCUFORGE_CALL(cudaGraphAddEventWaitNode, (DCUFORGE_NEW_NODE, cudaEvent_t event),
              hipGraphAddEventWaitNode(DCUFORGE_ITS_PLACE, event))
DCUFORGE_CALL(cudaGraphAddMemAllocNode, (DCUFORGE_NEW_NODE, cudaMemAllocNodeParams* wanted),
              hipGraphAddMemAllocNode(DCUFORGE_ITS_PLACE,
                                      DCUFORGE_AS(hipMemAllocNodeParams, wanted)))
DCUFORGE_CALL(cudaGraphAddMemFreeNode, (DCUFORGE_NEW_NODE, void* memory),
              hipGraphAddMemFreeNode(DCUFORGE_ITS_PLACE, memory))
DCUFORGE_CALL(cudaGraphAddMemcpyNode1D,
              (DCUFORGE_NEW_NODE, void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
              hipGraphAddMemcpyNode1D(DCUFORGE_ITS_PLACE, to, from, bytes, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaGraphMemcpyNodeSetParams1D,
              (cudaGraphNode_t node, void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
              hipGraphMemcpyNodeSetParams1D(node, to, from, bytes, (hipMemcpyKind)kind))
DCUFORGE_CALL(cudaGraphExecMemcpyNodeSetParams1D,
              (cudaGraphExec_t ready, cudaGraphNode_t node, void* to, const void* from,
               size_t bytes, cudaMemcpyKind kind),
              hipGraphExecMemcpyNodeSetParams1D(ready, node, to, from, bytes, (hipMemcpyKind)kind))

#undef DCUFORGE_NODE
#undef DCUFORGE_EACH
#undef DCUFORGE_TAKES_PARAMETERS
#undef DCUFORGE_ITS_PLACE
#undef DCUFORGE_NEW_NODE
#undef DCUFORGE_COPY_BYTES
#undef DCUFORGE_COPY_MEMSET
#undef DCUFORGE_COPY_KERNEL
