//! What the unit tests share, and those of the modules at the top. Expected values come from GCC.

mod command_line;
mod fixes;
mod folder;
mod split;
mod store;

pub use folder::Folder;

fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap()
}

fn command(text: &str) -> crate::command_line::CommandLine {
    crate::command_line::CommandLine::of_words(&words(text)).unwrap()
}

pub fn write_files(folder: &std::path::Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = folder.join(name);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, text).unwrap();
    }
}
