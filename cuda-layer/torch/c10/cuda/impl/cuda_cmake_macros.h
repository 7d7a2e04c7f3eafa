#pragma once
#include <dcuforge/rocm_torch.h>
