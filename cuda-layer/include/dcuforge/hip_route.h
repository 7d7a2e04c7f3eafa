// Every compile of source that hipify has ported reads this first.
#pragma once
#pragma GCC system_header
#include <dcuforge/cuda/device.h>
#include <dcuforge/ported/properties.h>
#include <dcuforge/ported/runtime.h>
