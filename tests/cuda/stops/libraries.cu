#include <cooperative_groups.h>
#include <cutlass/gemm/device/gemm.h>  // stops: CUTLASS

__global__ void in_a_cluster() {
  cooperative_groups::this_cluster().sync();  // stops: no clusters
}
