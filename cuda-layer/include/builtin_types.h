// All of the runtime's types.
#ifndef __BUILTIN_TYPES_H__
#define __BUILTIN_TYPES_H__
#pragma GCC system_header
#include <device_types.h>
#include <driver_types.h>
#include <surface_types.h>
#include <texture_types.h>
#include <vector_types.h>
#endif
