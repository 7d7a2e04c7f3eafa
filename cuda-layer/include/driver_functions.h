// make_cudaExtent and its kin.
#ifndef __DRIVER_FUNCTIONS_H__
#define __DRIVER_FUNCTIONS_H__
#pragma GCC system_header
#include <dcuforge/runtime/arrays.h>
#endif
