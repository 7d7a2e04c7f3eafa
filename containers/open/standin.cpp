// What the stand-in for libc10_hip.so really does. Every other symbol leads to dcuforge_no_gpu.
#include <c10/hip/HIPException.h>
#include <c10/hip/HIPFunctions.h>
#include <c10/util/Exception.h>

extern "C" [[noreturn]] void dcuforge_no_gpu() {
  TORCH_CHECK(false, "dcuforge's open toolchain is compile-only: it cannot launch a kernel");
}

namespace c10::hip {
DeviceIndex device_count() noexcept { return 0; }
}  // namespace c10::hip
