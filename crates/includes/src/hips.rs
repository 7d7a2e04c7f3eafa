//! Which headers are HIP's.

use regex::bytes::Regex;
use std::sync::LazyLock;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        "^(?:hip|hipcub|rocprim|ATen/hip|c10/hip|THH)/",
        r"|^(?:hip|roc)(?:blas|fft|rand|solver|sparse)(?:lt|Xt|_kernel)?(?:/|\.h$)",
    );
    Regex::new(pattern).expect("valid")
});

/// Whether the name is that of a header which nvcc could not read: one of HIP's, of ROCm's
/// libraries, or of a ROCm torch's.
pub fn is_hips_header(name: &[u8]) -> bool {
    NAME.is_match(name)
}

#[cfg(test)]
mod tests {
    use super::is_hips_header;

    #[test]
    fn a_library_of_rocms_counts_in_its_folder_and_under_its_old_name() {
        let names = "hip/hip_runtime.h hipcub/hipcub.hpp c10/hip/HIPStream.h THH/THHAtomics.cuh \
            rocblas.h rocblas/rocblas.h hipblaslt/hipblaslt.h hiprand_kernel.h hipfftXt.h";
        for name in names.split(' ') {
            assert!(is_hips_header(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn a_projects_own_header_with_such_a_word_does_not() {
        for name in "hip.h hip_compat.h hipblas_utils.h chip/a.h src/hip/a.h cublas.h".split(' ') {
            assert!(!is_hips_header(name.as_bytes()), "{name}");
        }
    }
}
