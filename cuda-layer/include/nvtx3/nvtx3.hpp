// The marks and scoped ranges of C++ for NVIDIA's profilers. They do nothing.
#pragma once
#pragma GCC system_header
#include <nvtx3/nvToolsExt.h>

namespace nvtx3 {

struct rgb {
  uint8_t red, green, blue;
};

template <class Domain = void>
struct scoped_range_in {
  template <class... Attributes>
  explicit scoped_range_in(const Attributes&...) {}
};
using scoped_range = scoped_range_in<>;

template <class... Attributes>
void mark(const Attributes&...) {}

}  // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(domain)
