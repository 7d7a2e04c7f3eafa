// torch's warp has the extension's width, in host and device code alike.
#pragma once
#include <dcuforge/ported/aten_warp_size.h>

#include_next <torch/headeronly/macros/Macros.h>

#if DCUFORGE_WARP == 32
#undef C10_WARP_SIZE
#define C10_WARP_SIZE 32
#ifdef C10_WARP_SIZE_STATIC
#undef C10_WARP_SIZE_STATIC
#define C10_WARP_SIZE_STATIC 32
#endif
#endif
