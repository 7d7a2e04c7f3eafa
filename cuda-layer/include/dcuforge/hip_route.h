// Every compile of source that hipify has ported reads this first.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/device.h>
#include <dcuforge/ported/launches.h>
#include <dcuforge/ported/properties.h>
#include <dcuforge/ported/runtime.h>

// The source has no branch for ROCm, and takes this route for another reason.
#if defined(DCUFORGE_DEFINES_CUDA_ARCH) && defined(DCUFORGE_DEVICE_PASS)
#define __CUDA_ARCH__ 900
#endif
