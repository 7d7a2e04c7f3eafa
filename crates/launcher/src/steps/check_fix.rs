//! `check-fix PATTERN REPLACEMENT...`: finds a fix's bad regular expression before it is used.

use crate::python_regex::Pattern;

/// Why the first bad pair of a pattern and its replacement is refused.
pub fn first_flaw(words: &[String]) -> Option<String> {
    let (pairs, _) = words.as_chunks();
    pairs.iter().find_map(|[pattern, replacement]| {
        let checked = Pattern::new(pattern).and_then(|it| it.check_template(replacement));
        checked.err().map(|error| format!("{error:#}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_bad_pair_is_named() {
        let flaw = |words: &[&str]| first_flaw(&Vec::from_iter(words.iter().map(|&it| it.into())));
        assert_eq!(flaw(&["(a)", r"\1"]), None);
        assert_eq!(
            flaw(&["a", "", "b", r"\1", "*", ""]).unwrap(),
            r"`b` with `\1`: invalid group reference 1 at position 1"
        );
    }
}
