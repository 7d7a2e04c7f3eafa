// Reads linear textures. texture.txt has what this printed on an NVIDIA H100, with CUDA 13.0.
#include <cuda_runtime.h>

#include <cstdio>

template <class Element>
cudaTextureObject_t texture_of(Element* memory, int count, cudaTextureReadMode mode) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = memory;
  resource.res.linear.desc = cudaCreateChannelDesc<Element>();
  resource.res.linear.sizeInBytes = count * sizeof(Element);
  cudaTextureDesc reading = {};
  reading.readMode = mode;
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  return texture;
}

__global__ void fetch(float* out, cudaTextureObject_t floats, cudaTextureObject_t shorts,
                      cudaTextureObject_t bytes) {
  int i = threadIdx.x;
  out[3 * i] = tex1Dfetch<float4>(floats, i).w;
  out[3 * i + 1] = tex1Dfetch<short2>(shorts, i).y;
  out[3 * i + 2] = tex1Dfetch<float>(bytes, i);
}

int main() {
  const int COUNT = 3, BEYOND = COUNT + 1;
  float4* floats;
  short2* shorts;
  unsigned char* bytes;
  float* out;
  cudaMallocManaged(&floats, 4096), cudaMallocManaged(&shorts, 4096),
      cudaMallocManaged(&bytes, 4096);
  cudaMallocManaged(&out, 4096);
  for (int i = 0; i < BEYOND; i++)
    floats[i].w = i + 0.5f, shorts[i].y = -1000 * i - 1, bytes[i] = 100 + 50 * i;
  fetch<<<1, BEYOND>>>(out, texture_of(floats, COUNT, cudaReadModeElementType),
                       texture_of(shorts, COUNT, cudaReadModeElementType),
                       texture_of(bytes, COUNT, cudaReadModeNormalizedFloat));
  cudaDeviceSynchronize();
  for (int i = 0; i < BEYOND; i++) printf("%g %g %g\n", out[3 * i], out[3 * i + 1], out[3 * i + 2]);
}
