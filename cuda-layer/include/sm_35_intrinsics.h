// Device code has these functions without an include, and host code has none of them.
#ifndef __SM_35_INTRINSICS_H__
#define __SM_35_INTRINSICS_H__
#include <cuda_runtime.h>
#endif
