// Marks for the IR stage (crates/cuda/src/ir/marks.rs), which knows these functions by name.
// They leave no instruction.
#pragma once
#include <dcuforge/cuda/base.h>

extern "C" {
DCUFORGE_DEVICE void dcuforge_lanes_meet(int, unsigned) {}
// At an arrival that counts on all threads of the block.
DCUFORGE_DEVICE void dcuforge_block_arrives() {}
// At a product that CUDA gives to tensor cores.
DCUFORGE_DEVICE void dcuforge_uses_matrices() {}
}

namespace dcuforge::layer {

// On CUDA a collective in one branch pairs with one of the same kind in another.
enum class Collective { up, down, bfly, idx, vote, match, reduce, sync };

// At a collective that waits for the lanes in `mask`, of a warp of 32.
DCUFORGE_DEVICE void meet(Collective kind, unsigned mask) { dcuforge_lanes_meet(int(kind), mask); }

}  // namespace dcuforge::layer
