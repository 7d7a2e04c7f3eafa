// libtorch_hip makes and ends this class. In the releases that keep CUDA's names, its members
// differ between CUDA and ROCm.
#pragma once
#pragma GCC system_header
#include <ATen/Tensor.h>
#include <c10/cuda/CUDAGuard.h>

// clang-format off
#ifdef DCUFORGE_TORCH_MASQUERADES
#include_next <ATen/cuda/CUDAGraph.h>
#else
#include <dcuforge/hip_view/enter.h>
#include <ATen/hip/HIPGraph.h>
#include <dcuforge/hip_view/leave.h>
#endif
// clang-format on
