// Stands for cooperative_groups.h and the headers below it.
// The source's own uses name this namespace.
#pragma once
#pragma GCC system_header
#ifdef __HIPCC__
#include <dcuforge/cuda/groups/collectives.h>
#include <dcuforge/cuda/groups/partitions.h>
#else
namespace dcuforge_groups {}
#endif
