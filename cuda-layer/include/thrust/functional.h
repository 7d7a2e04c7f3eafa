// rocThrust's, with the parts of libcu++ that Thrust's own brings along.
#pragma GCC system_header
#include <dcuforge/libraries/thrust.h>
#ifndef DCUFORGE_HIP_VIEW
#include <dcuforge/cuda/std.h>
#endif

#include <dcuforge/hip_view/enter.h>

#include_next <thrust/functional.h>

#include <dcuforge/hip_view/leave.h>
