// What the Python side calls through ctypes. It has checked the cards' numbers, so nothing here
// throws.
#include <ATen/hip/HIPGeneratorImpl.h>
#include <c10/hip/HIPStream.h>

#include "device.h"

namespace at::cuda {
// Its own header reads those of three libraries.
hipDeviceProp_t* getCurrentDeviceProperties();
}  // namespace at::cuda

struct _object;
// libtorch_python has it.
_object* THPGenerator_Wrap(std::conditional_t<IS_TORCH_2_1, at::Generator, const at::Generator&>);

struct CardFacts {
  const char *name, *target;
  int64_t major, minor, total_memory, multi_processor_count, max_threads_per_multi_processor,
      warp_size;
};

extern "C" {
void dcuforge_register_operators() { dcuforge::register_operators(); }
_object* dcuforge_default_generator(int card) {
  return THPGenerator_Wrap(at::cuda::detail::getDefaultCUDAGenerator(card));
}
_object* dcuforge_new_generator(int card) {
  return THPGenerator_Wrap(at::cuda::detail::createCUDAGenerator(card));
}
int64_t dcuforge_current_stream(int card) { return c10::hip::getCurrentHIPStream(card).id(); }
int64_t dcuforge_new_stream(int priority) { return c10::hip::getStreamFromPool(priority).id(); }
void dcuforge_set_stream(hipStream_t stream, int card) {
  setCurrentHIPStream(c10::hip::getStreamFromExternal(stream, card));
}
int64_t dcuforge_used_bytes(int card) { return dcuforge::usage[card].now; }
int64_t dcuforge_peak_bytes(int card) { return dcuforge::usage[card].peak; }
void dcuforge_reset_peak(int card) {
  dcuforge::usage[card].peak = dcuforge::usage[card].now.load();
}

void dcuforge_describe(CardFacts* facts) {
  const hipDeviceProp_t& card = *at::cuda::getCurrentDeviceProperties();
  *facts = {card.name,
            card.gcnArchName,
            card.major,
            card.minor,
            int64_t(card.totalGlobalMem),
            card.multiProcessorCount,
            card.maxThreadsPerMultiProcessor,
            card.warpSize};
}
}
