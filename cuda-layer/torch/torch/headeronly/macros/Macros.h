// For nvcc, torch declares __assert_fail in a way that clang refuses. It knows clang by this macro.
#pragma once
#pragma GCC system_header
#pragma push_macro("__CUDA__")
#define __CUDA__ 1
#include_next <torch/headeronly/macros/Macros.h>
#pragma pop_macro("__CUDA__")
