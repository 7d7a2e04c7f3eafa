//! What the unit tests share, and those of the modules at the top. Expected values come from GCC.

mod command_line;
mod fixes;
mod folder;
mod store;

pub use folder::Folder;

fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap()
}

fn command(text: &str) -> crate::command_line::CommandLine {
    crate::command_line::CommandLine::of_words(&words(text)).unwrap()
}
