// nvcc lets device code call std::array::at. This must come before <array>.
#pragma once
#pragma GCC system_header
#include <cstddef>

#ifdef __GLIBCXX__
namespace std {
[[noreturn]] __attribute__((device)) inline void __throw_out_of_range_fmt(const char*, size_t,
                                                                          size_t) {
  __builtin_trap();
}
}  // namespace std
#endif
