// Graphs: capturing one from a stream, its shape, and running it.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/streams.h>

typedef hipGraph_t cudaGraph_t;
typedef hipGraphNode_t cudaGraphNode_t;
typedef hipGraphExec_t cudaGraphExec_t;

typedef enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
} cudaStreamCaptureMode;

typedef enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated
} cudaStreamCaptureStatus;

enum cudaStreamUpdateCaptureDependenciesFlags {
  cudaStreamAddCaptureDependencies,
  cudaStreamSetCaptureDependencies
};

enum cudaGraphInstantiateFlags {
  cudaGraphInstantiateFlagAutoFreeOnLaunch = 1,
  cudaGraphInstantiateFlagUpload = 2,
  cudaGraphInstantiateFlagDeviceLaunch DCUFORGE_UNAVAILABLE("a kernel cannot launch a graph") = 4,
  cudaGraphInstantiateFlagUseNodePriority = 8
};

enum cudaGraphDebugDotFlags { cudaGraphDebugDotFlagsVerbose = 1 };

typedef enum cudaGraphNodeType {
  cudaGraphNodeTypeKernel,
  cudaGraphNodeTypeMemcpy,
  cudaGraphNodeTypeMemset,
  cudaGraphNodeTypeHost,
  cudaGraphNodeTypeGraph,
  cudaGraphNodeTypeEmpty,
  cudaGraphNodeTypeWaitEvent,
  cudaGraphNodeTypeEventRecord,
  cudaGraphNodeTypeExtSemaphoreSignal,
  cudaGraphNodeTypeExtSemaphoreWait,
  cudaGraphNodeTypeMemAlloc,
  cudaGraphNodeTypeMemFree
} cudaGraphNodeType;

typedef enum cudaGraphExecUpdateResult {
  cudaGraphExecUpdateSuccess,
  cudaGraphExecUpdateError,
  cudaGraphExecUpdateErrorTopologyChanged,
  cudaGraphExecUpdateErrorNodeTypeChanged,
  cudaGraphExecUpdateErrorFunctionChanged,
  cudaGraphExecUpdateErrorParametersChanged,
  cudaGraphExecUpdateErrorNotSupported,
  cudaGraphExecUpdateErrorUnsupportedFunctionChange,
  cudaGraphExecUpdateErrorAttributesChanged
} cudaGraphExecUpdateResult;

typedef struct cudaGraphExecUpdateResultInfo_st {
  cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo;

DCUFORGE_CALL(cudaStreamBeginCapture, (cudaStream_t stream, cudaStreamCaptureMode mode),
              hipStreamBeginCapture(stream, (hipStreamCaptureMode)mode))
DCUFORGE_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t* graph),
              hipStreamEndCapture(stream, graph))
DCUFORGE_CALL(cudaStreamIsCapturing, (cudaStream_t stream, cudaStreamCaptureStatus* status),
              hipStreamIsCapturing(stream, DCUFORGE_AS(hipStreamCaptureStatus, status)))
DCUFORGE_CALL(cudaStreamGetCaptureInfo,
              (cudaStream_t stream, cudaStreamCaptureStatus* status,
               unsigned long long* id DCUFORGE_OR(0), cudaGraph_t* graph DCUFORGE_OR(0),
               const cudaGraphNode_t** after DCUFORGE_OR(0), size_t* count DCUFORGE_OR(0)),
              hipStreamGetCaptureInfo_v2(stream, DCUFORGE_AS(hipStreamCaptureStatus, status), id,
                                         graph, after, count))
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
DCUFORGE_CALL(cudaStreamUpdateCaptureDependencies,
              (cudaStream_t stream, cudaGraphNode_t* after, size_t count,
               unsigned flags DCUFORGE_OR(0)),
              hipStreamUpdateCaptureDependencies(stream, after, count, flags))
DCUFORGE_CALL(cudaThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode * mode),
              hipThreadExchangeStreamCaptureMode(DCUFORGE_AS(hipStreamCaptureMode, mode)))

DCUFORGE_CALL(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags), hipGraphCreate(graph, flags))
DCUFORGE_CALL(cudaGraphClone, (cudaGraph_t * copy, cudaGraph_t graph), hipGraphClone(copy, graph))
DCUFORGE_CALL(cudaGraphDestroy, (cudaGraph_t graph), hipGraphDestroy(graph))
DCUFORGE_CALL(cudaGraphDestroyNode, (cudaGraphNode_t node), hipGraphDestroyNode(node))
DCUFORGE_CALL(cudaGraphDebugDotPrint, (cudaGraph_t graph, const char* path, unsigned flags),
              hipGraphDebugDotPrint(graph, path, flags))
DCUFORGE_CALL(cudaGraphNodeFindInClone,
              (cudaGraphNode_t * found, cudaGraphNode_t node, cudaGraph_t copy),
              hipGraphNodeFindInClone(found, node, copy))
DCUFORGE_CALL(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count),
              hipGraphGetNodes(graph, nodes, count))
DCUFORGE_CALL(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count),
              hipGraphGetRootNodes(graph, nodes, count))
DCUFORGE_CALL(cudaGraphGetEdges,
              (cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count),
              hipGraphGetEdges(graph, from, to, count))
DCUFORGE_CALL(cudaGraphNodeGetDependencies,
              (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
              hipGraphNodeGetDependencies(node, nodes, count))
DCUFORGE_CALL(cudaGraphNodeGetDependentNodes,
              (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
              hipGraphNodeGetDependentNodes(node, nodes, count))
DCUFORGE_CALL(cudaGraphAddDependencies,
              (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
               size_t count),
              hipGraphAddDependencies(graph, from, to, count))
DCUFORGE_CALL(cudaGraphRemoveDependencies,
              (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
               size_t count),
              hipGraphRemoveDependencies(graph, from, to, count))

DCUFORGE_API cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  hipGraphNodeType real;
  DCUFORGE_NEED(type);
  DCUFORGE_TRY(DCUFORGE_STATUS(hipGraphNodeGetType(node, &real)));
  if (real == hipGraphNodeTypeMemcpyFromSymbol || real == hipGraphNodeTypeMemcpyToSymbol)
    real = hipGraphNodeTypeMemcpy;
  *type = (cudaGraphNodeType)real;
  return cudaSuccess;
}

// The other flags are hints.
DCUFORGE_CALL(cudaGraphInstantiate,
              (cudaGraphExec_t * ready, cudaGraph_t graph, unsigned long long flags DCUFORGE_OR(0)),
              hipGraphInstantiateWithFlags(ready, graph,
                                           flags& cudaGraphInstantiateFlagAutoFreeOnLaunch))
#define cudaGraphInstantiateWithFlags cudaGraphInstantiate
DCUFORGE_CALL(cudaGraphUpload, (cudaGraphExec_t ready, cudaStream_t stream),
              hipGraphUpload(ready, stream))
DCUFORGE_CALL(cudaGraphLaunch, (cudaGraphExec_t ready, cudaStream_t stream),
              hipGraphLaunch(ready, stream))
DCUFORGE_CALL(cudaGraphExecDestroy, (cudaGraphExec_t ready), hipGraphExecDestroy(ready))

DCUFORGE_API cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                 cudaGraphExecUpdateResultInfo* outcome) {
  DCUFORGE_NEED(outcome);
  outcome->errorNode = outcome->errorFromNode = 0;
  return DCUFORGE_STATUS(hipGraphExecUpdate(
      ready, graph, &outcome->errorNode, DCUFORGE_AS(hipGraphExecUpdateResult, &outcome->result)));
}
