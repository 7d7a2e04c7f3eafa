// hipCUB itself, and how our namespace takes a name from it.
#pragma once
#include <dcuforge/cuda/base.h>

#include <dcuforge/hip_view/enter.h>

#include <hipcub/hipcub.hpp>

namespace dcuforge::layer {
using HipsHalf = rocprim::half;
using HipsBfloat16 = rocprim::bfloat16;
}  // namespace dcuforge::layer

#include <dcuforge/hip_view/leave.h>

// On the HIP route `cub` is the source's to declare, usually as an alias.
#ifdef DCUFORGE_PORTED
#define DCUFORGE_CUB dcuforge_cub
#else
#define DCUFORGE_CUB cub
#endif

// Releases of hipCUB differ in what they have. Where one lacks the name, the lookup goes on
// to a type that no program can use.
#define DCUFORGE_FROM_HIPCUB(name)    \
  namespace dcuforge::not_in_hipcub { \
  struct name;                        \
  }                                   \
  namespace DCUFORGE_CUB {            \
  using ::hipcub::name;               \
  }

namespace dcuforge::not_in_hipcub {}
namespace hipcub {
using namespace dcuforge::not_in_hipcub;
}
