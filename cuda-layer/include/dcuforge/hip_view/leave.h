// Ends what enter.h began.
#pragma GCC system_header

#pragma pop_macro("DCUFORGE_HIP_VIEW")
#ifndef DCUFORGE_HIP_VIEW
#define DCUFORGE_KEEP(name) DCUFORGE_PRAGMA(pop_macro(#name))
#include <dcuforge/hip_view/families.h>
#undef DCUFORGE_KEEP
#endif
