// A ROCm torch may have it only under hipify's name.
#pragma once
#include <ATen/cuda/Atomic.cuh>
