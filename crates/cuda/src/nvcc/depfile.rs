//! Rules for make in nvcc's form. CMake's FindCUDA reads no other.

#[derive(Debug, PartialEq)]
pub struct Rule {
    /// The file in which the compiler has listed the headers.
    pub listing: String,
    pub target: String,
    pub has_phony_targets: bool,
    pub has_system_headers: bool,
}

/// Those of the first rule, with make's escapes.
fn prerequisites(listing: &str) -> Vec<String> {
    let listing = listing.replace("\\\n", " ");
    let first = listing.lines().next().unwrap_or_default();
    let (_, names) = first.split_once(": ").unwrap_or_default();
    let names = names.replace("\\ ", "\0");
    let names = names.split_ascii_whitespace();
    names.map(|name| name.replace('\0', "\\ ")).collect()
}

impl Rule {
    pub fn text(&self, listing: &str, is_listed: impl Fn(&str) -> bool) -> String {
        let mut names = prerequisites(listing);
        names.retain(|name| is_listed(name));
        let mut text = format!("{} : {}\n", self.target, names.join(" \\\n    "));
        if self.has_phony_targets {
            text.extend(names.iter().skip(1).map(|name| format!("\n{name}:\n")));
        }
        text
    }
}
