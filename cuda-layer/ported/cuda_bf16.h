// hipify may leave this name as it is.
#pragma once
#include <dcuforge/cuda/bfloat16.h>
