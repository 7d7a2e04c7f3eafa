//! A kernel's name and the resources that it uses.

use serde::Serialize;

/// Substitutions can make a demangled name exponentially longer than its symbol.
const MAX_NAME_BYTES: usize = 64 << 10;

#[derive(Debug, Serialize)]
pub struct Kernel {
    pub name: String,
    pub symbol: String,
    pub vgprs: u64,
    pub sgprs: u64,
    pub lds_bytes: u64,
    /// For each lane.
    pub scratch_bytes: u64,
    pub vgpr_spills: u64,
    pub sgpr_spills: u64,
    pub wavefront_size: u64,
    pub launch_bound: u64,
    /// Wavefronts for each SIMD; None where the processor's limits are not public.
    pub occupancy: Option<u64>,
}

struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_BYTES {
            Err(std::fmt::Error)
        } else {
            Ok(())
        }
    }
}

pub fn demangled(symbol: &str) -> String {
    // A plain name such as `f` would be read as a type.
    if symbol.starts_with("_Z")
        && let Ok(parsed) = cpp_demangle::Symbol::new(symbol)
    {
        let mut name = Bounded(String::new());
        if parsed
            .structured_demangle(&mut name, &Default::default())
            .is_ok()
        {
            return name.0;
        }
    }
    symbol.into()
}
