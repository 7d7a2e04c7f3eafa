// Read before each of Thrust's headers. rocThrust calls its system `hip`.
// torch's complex numbers come through here, so it stays small.
#pragma once

#ifndef DCUFORGE_PORTED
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
