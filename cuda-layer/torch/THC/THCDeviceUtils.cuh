// A ROCm torch may have it only under hipify's name.
#pragma once
#include <ATen/ceil_div.h>
#include <ATen/cuda/DeviceUtils.cuh>
#include <c10/cuda/CUDAMacros.h>
