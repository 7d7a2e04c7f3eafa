// What translated PTX calls.
// crates/cuda/src/tokens/ptx/instructions.txt says which instruction becomes which call.
#pragma once
#include <dcuforge/cuda/ptx/barriers.h>
#include <dcuforge/cuda/ptx/floats.h>
#include <dcuforge/cuda/ptx/integers.h>
#include <dcuforge/cuda/ptx/memory.h>
#include <dcuforge/cuda/ptx/registers.h>
#include <dcuforge/cuda/ptx/special.h>
#include <dcuforge/cuda/ptx/warps.h>
