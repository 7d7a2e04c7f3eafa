// hipify may leave this name as it is.
#pragma once
#include <dcuforge/cuda/fp8.h>
