__global__ void large() {}

int main() {
  const int bytes = 96 * 1024;
  cudaFuncSetAttribute(large, cudaFuncAttributeMaxDynamicSharedMemorySize, 48 * 1024);
  cudaFuncSetAttribute(large, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);  // stops: 64 KiB
  large<<<1, 32, bytes>>>();
}
