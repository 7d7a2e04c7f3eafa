use std::process::Command;

/// A scratch folder, known by its real path.
pub struct Folder {
    _scratch: tempfile::TempDir,
    pub top: String,
}

impl Folder {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap().display().to_string();
        Self {
            _scratch: scratch,
            top,
        }
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.top)
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = std::path::Path::new(&self.top).join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// Its stdout, trimmed. It must succeed.
    pub fn output_of(&self, command: &mut Command) -> String {
        let output = command.current_dir(&self.top).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{command:?} failed:\n{said}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    pub fn shell(&self, script: &str) -> String {
        self.output_of(Command::new("bash").args(["-ec", script]))
    }
}
