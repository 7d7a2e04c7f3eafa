#include <cooperative_groups.h>

__global__ void in_a_cluster() {
  cooperative_groups::this_cluster().sync();  // stops: no clusters
}
