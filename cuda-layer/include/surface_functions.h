// Device code has these functions without an include.
#ifndef __SURFACE_FUNCTIONS_H__
#define __SURFACE_FUNCTIONS_H__
#pragma GCC system_header
#include <cuda_runtime_api.h>
#endif
