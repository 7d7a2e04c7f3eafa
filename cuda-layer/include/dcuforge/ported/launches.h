// Ported source cannot ask for more shared memory than a block has, either. It is C too.
#pragma once
#pragma GCC system_header
#include <dcuforge/runtime/interposing.h>

DCUFORGE_GUARD_LAUNCH(hipLaunchKernel, dcuforge_hips_launch, dim3, size_t,
                      dcuforge_refused_status())
DCUFORGE_GUARD_LAUNCH(hipLaunchCooperativeKernel, dcuforge_hips_cooperative_launch, dim3, unsigned,
                      dcuforge_refused_status())
#ifdef DCUFORGE_GPU_COMPILER
DCUFORGE_GUARD_STUBS
#endif

// HIP 5 accepts any size.
DCUFORGE_INTERPOSE(hipFuncSetAttribute, dcuforge_hips_set_attribute,
                   (const void* kernel, hipFuncAttribute attribute, int value)) {
  const int is_size = attribute == hipFuncAttributeMaxDynamicSharedMemorySize && value > 0;
  if (is_size && dcuforge_rejects_shared(kernel, value)) return hipErrorInvalidValue;
  return dcuforge_hips_set_attribute(kernel, attribute, value);
}

// Before HIP 7, a call that succeeds has cleared the error of a refused launch.
DCUFORGE_INTERPOSE(hipPeekAtLastError, dcuforge_hips_peek, (void)) {
  if (dcuforge_read_refusal() && !dcuforge_hips_peek()) dcuforge_raise_invalid_value();
  return dcuforge_hips_peek();
}

DCUFORGE_INTERPOSE(hipGetLastError, dcuforge_hips_last_error, (void)) {
  if (dcuforge_has_unread_refusal) (void)hipPeekAtLastError();
  return dcuforge_hips_last_error();
}
