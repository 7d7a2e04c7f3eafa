// A host file has no forced header, so the device's limits come with HIP's runtime.
#pragma GCC system_header
#include_next <hip/hip_runtime_api.h>

#ifndef DCUFORGE_HIP_VIEW
#include <dcuforge/ported/launches.h>
#include <dcuforge/ported/properties.h>
#endif
