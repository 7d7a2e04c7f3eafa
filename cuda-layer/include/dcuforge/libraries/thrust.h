// Read before each of Thrust's headers. rocThrust calls its system `hip`.
// torch's complex numbers come through here, so it stays small.
#pragma once

#ifndef DCUFORGE_PORTED
// Under the host's compiler it would choose NVIDIA's.
#ifndef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_HIP
#endif
#include <thrust/detail/config.h>

THRUST_NAMESPACE_BEGIN

namespace hip {}
namespace cuda {
using namespace hip;
}

namespace hip_rocprim {}
namespace cuda_cub = hip_rocprim;

namespace system {
namespace hip {}
namespace cuda {
using namespace hip;
}
}  // namespace system

THRUST_NAMESPACE_END
#endif
