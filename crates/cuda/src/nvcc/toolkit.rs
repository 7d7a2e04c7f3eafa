//! What a translation must know of the place where it runs.

use super::openmp::OpenMp;

pub struct Toolkit {
    /// It has `bin`, `include` and `lib64`.
    pub folder: String,
    /// nvcc's, as in `12.4.131`.
    pub version: String,
    pub hipcc: String,
    pub openmp: OpenMp,
}

impl Toolkit {
    pub(super) fn include_flag(&self) -> String {
        format!("-I{}/include", self.folder)
    }

    pub(super) fn library_folder(&self) -> String {
        format!("{}/lib64", self.folder)
    }
}

pub trait Machine {
    fn variable(&self, name: &str) -> Option<String>;
    fn read(&self, path: &str) -> std::io::Result<String>;
    fn is_file(&self, path: &str) -> bool;
    fn is_folder(&self, path: &str) -> bool;
    /// Where a file goes that the user does not ask for. It is the same path for the same three
    /// names, so that the cache finds an object again.
    fn temporary(&self, output: &str, input: &str, ending: &str) -> String;
}
