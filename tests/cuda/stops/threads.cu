// Each line that ends in `stops:` must stop the build with those words, and no other line may.

__device__ int descend(int* locks, int depth) {
  while (atomicCAS(locks + depth, 0, 1) != 0) {  // stops: in a function that is recursive
  }
  const int below = depth ? descend(locks, depth - 1) * descend(locks, depth / 2) : 1;
  atomicExch(locks + depth, 0);
  return below;
}

__global__ void locks_in_recursion(int* locks) { *locks = descend(locks, threadIdx.x); }

__device__ int count_down(int depth) {
  __syncthreads();
  return depth ? count_down(depth - 1) * count_down(depth / 2) : 1;
}

__global__ void barriers_in_recursion(int* out) {
  if (threadIdx.x < 32) {  // stops: a function that cannot be inlined
    out[0] = count_down(out[2]);
  } else {
    out[1] = count_down(out[3]) / out[4];
  }
}
