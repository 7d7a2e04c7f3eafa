// Begins HIP's view, in which HIP's headers and libraries are read. leave.h ends it. They nest.
#pragma GCC system_header
#include <dcuforge/compiler.h>

#pragma push_macro("DCUFORGE_HIP_VIEW")
#ifndef DCUFORGE_HIP_VIEW
#define DCUFORGE_HIP_VIEW 1
#define DCUFORGE_KEEP(name) DCUFORGE_PRAGMA(push_macro(#name))
#include <dcuforge/hip_view/families.h>
#undef DCUFORGE_KEEP
#include <dcuforge/hip_view/runtime.h>
#endif
