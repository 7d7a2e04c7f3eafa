// The types of surface objects.
#ifndef __SURFACE_TYPES_H__
#define __SURFACE_TYPES_H__
#pragma GCC system_header
#include <dcuforge/runtime/textures.h>
#endif
