// std::clamp and std::array's [] call these even with assertions off,
// and GCC declares them for the host alone. They must be declared before the library's templates,
// which clang reads ahead of any forced include.
#include_next <bits/c++config.h>

#if defined(__HIP__) && !defined(DCUFORGE_GLIBCXX_ASSERT)
#define DCUFORGE_GLIBCXX_ASSERT
// A newer clang has its own, in a wrapper of this same header.
#ifndef __CLANG_CUDA_WRAPPERS_BITS_CPP_CONFIG
namespace std {
__attribute__((device)) inline void __glibcxx_assert_fail() {}
__attribute__((device, noreturn)) inline void __glibcxx_assert_fail(const char*, int, const char*,
                                                                    const char*) noexcept {
  __builtin_trap();
}
}  // namespace std
#endif
#endif
