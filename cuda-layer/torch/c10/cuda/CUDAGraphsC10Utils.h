#pragma once
#pragma GCC system_header
#include <c10/cuda/CUDAStream.h>

namespace c10::cuda {

class CUDAStreamCaptureModeGuard {
 public:
  CUDAStreamCaptureModeGuard(cudaStreamCaptureMode mode) : other_(mode) {
    C10_CUDA_CHECK(cudaThreadExchangeStreamCaptureMode(&other_));
  }
  CUDAStreamCaptureModeGuard(const CUDAStreamCaptureModeGuard&) = delete;
  ~CUDAStreamCaptureModeGuard() {
    C10_CUDA_CHECK_WARN(cudaThreadExchangeStreamCaptureMode(&other_));
  }

 private:
  cudaStreamCaptureMode other_;
};

}  // namespace c10::cuda
