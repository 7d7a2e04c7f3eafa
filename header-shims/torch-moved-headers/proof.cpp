#include <ATen/Allocator.h>
#include <ATen/CUDAGeneratorImpl.h>
#include <ATen/Half.h>
#include <ATen/SparseTensorUtils.h>
#include <ATen/hip/HIPGuard.h>
#include <ATen/hip/HIPStream.h>

at::Half half_of_seed(const at::CUDAGeneratorImpl& generator) {
  return generator.current_seed() / 2.0f;
}
