//! The marks of `dcuforge/cuda/branches.h`.

pub const LANES_MEET: &str = "@dcuforge_lanes_meet";
pub const USES_MATRICES: &str = "@dcuforge_uses_matrices";
