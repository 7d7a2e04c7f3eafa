// The types of texture objects.
#ifndef __TEXTURE_TYPES_H__
#define __TEXTURE_TYPES_H__
#pragma GCC system_header
#include <dcuforge/runtime/textures.h>
#endif
