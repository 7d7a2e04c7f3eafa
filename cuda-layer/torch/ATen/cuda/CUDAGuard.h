// Its place before torch 1.1.
#pragma once
#include <c10/cuda/CUDAGuard.h>
