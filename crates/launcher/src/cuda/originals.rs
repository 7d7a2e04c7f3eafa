//! Finds the user's own file behind a translation or a copy.

use crate::os_text;
use crate::{digest, paths, work};
use protocol::SOURCE_COPY;

/// The file that hipify made this one of. The hook leaves a link for each.
pub fn hipified_from(translation: &str) -> Option<String> {
    let name = &digest::sha256(os_text::bytes(&paths::real(translation)))[..32];
    let link = work::path(&format!("originals/{name}"));
    let original = std::fs::read_link(&link)
        .ok()
        .filter(|_| paths::is_file(&link))?;
    Some(os_text::of(original))
}

/// A fix may have edited or translated a file of the tree in place. This is the file before that.
pub fn pristine(file: &str) -> Option<String> {
    let tree = paths::real(&work::tree());
    let before = paths::join(&work::pristine_source(), &paths::relative(file, &tree));
    (paths::is_within(file, &[tree]) && paths::is_file(&before)).then_some(before)
}

/// In a user's command the file may be a source copy's.
pub fn before_copying(path: &str) -> &str {
    let Some((_, original)) = path.rsplit_once(SOURCE_COPY) else {
        return path;
    };
    let renamed = original.strip_suffix(".hip");
    renamed.filter(|it| it.ends_with(".cu")).unwrap_or(original)
}

/// As a report is to name it.
pub fn shown(file: &str) -> String {
    let file = paths::real(file);
    let original = hipified_from(&file).unwrap_or(file);
    let original = before_copying(&original);
    match paths::is_within(original, &[work::tree()]) {
        true => paths::relative(original, "."),
        false => original.into(),
    }
}
