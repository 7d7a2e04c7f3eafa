// Its place before torch 1.11.
#pragma once
#include <ATen/cuda/CUDAGeneratorImpl.h>
