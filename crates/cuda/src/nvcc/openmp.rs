//! OpenMP in a source with kernels. clang compiles it, and g++ is to link it with GNU's runtime.

pub struct OpenMp {
    /// The sandbox's copy of runtime/openmp.
    pub folder: String,
}

impl OpenMp {
    /// The device pass has no `_OPENMP`, so it would skip an `#include` under that macro.
    pub fn compile_flags(&self) -> Vec<String> {
        let headers = format!("{}/whole", self.folder);
        let flags = ["-fopenmp=libomp", "-isystem", &headers, "-include", "omp.h"];
        flags.map(String::from).into()
    }

    /// The command that follows the compile.
    pub fn merge_into(&self, object: &str) -> Vec<String> {
        let script = format!("{}/merge.sh", self.folder);
        vec!["bash".into(), script, object.into()]
    }
}
