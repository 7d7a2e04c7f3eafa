//! Finds a fix's bad regular expression before it is used. Each function says why it is refused.

use crate::python_regex::{BytesPattern, Pattern};
use anyhow::Result;
use protocol::{Edit, FlagChange};

fn flaw(check: impl FnOnce() -> Result<()>) -> Option<String> {
    check().err().map(|error| format!("{error:#}"))
}

pub fn flaw_of_edit(edit: &Edit) -> Option<String> {
    flaw(|| {
        Pattern::new(&edit.files)?;
        BytesPattern::new(&edit.find)?.replace_all(b"", &edit.replace)?;
        Ok(())
    })
}

pub fn flaw_of_flags(change: &FlagChange) -> Option<String> {
    flaw(|| {
        for pattern in change.drop.iter().chain(&change.drop_with_value) {
            Pattern::new(pattern)?;
        }
        for (pattern, template) in &change.replace {
            Pattern::new(pattern)?.check_template(template)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_replacement_is_named_with_its_pattern() {
        let flaw = |pattern: &str| {
            let replace = [(pattern.into(), r"\1".into())].into();
            flaw_of_flags(&FlagChange {
                replace,
                ..FlagChange::default()
            })
        };
        assert_eq!(flaw("(a)"), None);
        assert_eq!(
            flaw("b").unwrap(),
            r"`b` with `\1`: invalid group reference 1 at position 1"
        );
    }

    #[test]
    fn an_edit_is_checked_as_a_pattern_for_bytes() {
        let flaw = |files: &str, find: &str| {
            let (name, replace) = ("edit".into(), String::new());
            flaw_of_edit(&Edit {
                name,
                files: files.into(),
                find: find.into(),
                replace,
            })
        };
        assert_eq!(flaw(r"\u4e2d", "a"), None);
        assert!(flaw("a", r"\u4e2d").unwrap().contains("bad escape"));
    }
}
