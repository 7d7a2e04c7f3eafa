//! Turns a place in one of hipify's files into that in the user's own.

use super::records;
use crate::cuda::{hipified_from, pristine};
use crate::os_text::os;
use crate::patterns::Lazy;
use crate::{paths, work};
use anyhow::Result;
use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};
use std::collections::BTreeSet;

/// What follows the path at the start of a compiler's message.
static LINE_AND_COLUMN: Lazy = Lazy::new(r"^:(\d+)(:\d+)?(:|$)");

/// The index of a translation's line in the original, and whether it reads the same there.
fn original_line(translation: &[u8], original: &[u8], index: usize) -> (usize, bool) {
    let [translation, original] = [translation, original].map(|it| Vec::from_iter(it.lines()));
    for change in similar::capture_diff_slices(Algorithm::Patience, &translation, &original) {
        let (tag, lines, originals) = change.as_tag_tuple();
        if lines.contains(&index) {
            // From the end, since hipify adds its lines above the user's.
            let counted = originals.end.saturating_sub(lines.end - index);
            return (counted.max(originals.start), tag == DiffTag::Equal);
        }
    }
    (index, false)
}

/// `rest` is what follows the path. Its column stays only where the line is the same.
fn with_original_line(rest: &str, translation: &str, original: &str) -> Result<String> {
    let Some(place) = LINE_AND_COLUMN.captures(rest.as_bytes()) else {
        return Ok(rest.into());
    };
    let line: usize = place[1].to_str()?.parse()?;
    let original = fs_err::read(os(pristine(original).as_deref().unwrap_or(original)))?;
    let (index, is_same) = original_line(
        &fs_err::read(os(translation))?,
        &original,
        line.saturating_sub(1),
    );
    let column = place
        .get(2)
        .filter(|_| is_same)
        .map_or("", |it| &rest[it.range()]);
    let message = &rest[place[0].len() - place[3].len()..];
    Ok(format!(":{}{column}{message}", index + 1))
}

/// Each text is a path, or a message that begins with one.
pub fn as_users(texts: &[String]) -> Result<Vec<String>> {
    let calls: Vec<_> = records::read_all()?
        .into_iter()
        .map(|(_, record)| record)
        .collect();
    let folders: BTreeSet<_> = calls.iter().map(|call| &call.folder).collect();
    let tree = paths::real(&work::tree());
    let as_users = |text: &String| {
        let (path, rest) = text.split_at(text.find(':').unwrap_or(text.len()));
        for folder in &folders {
            let translation = paths::real(&paths::join(folder, path));
            let original = hipified_from(&translation);
            if let Some(original) = original.filter(|it| paths::starts_in(it, &tree)) {
                let rest = with_original_line(rest, &translation, &original)?;
                return Ok(paths::relative(&original, &tree) + &rest);
            }
        }
        let in_tree = text.strip_prefix(&format!("{tree}/"));
        Ok(in_tree.or(text.strip_prefix("./")).unwrap_or(text).into())
    };
    texts.iter().map(as_users).collect()
}
