// The device's properties have the extension's width.
#pragma once
#pragma GCC system_header
#include_next <ATen/hip/HIPContextLight.h>

#include <dcuforge/ported/aten_properties.h>
