//! Collects changes to a module's text, and makes them all at once.

use std::collections::BTreeMap;
use std::ops::Range;

use super::syntax::{Instruction, names, offset_in};

pub struct Edits<'a> {
    text: &'a str,
    /// Keeps the names of one stage from those of the other.
    prefix: &'static str,
    named: usize,
    changes: Vec<(Range<usize>, String)>,
    declarations: BTreeMap<String, String>,
}

/// Instructions that go in at one place.
pub struct Code {
    text: String,
    prefix: String,
    named: usize,
    location: String,
}

impl Code {
    /// LLVM's numbers must have no gap, so what is added has a name.
    fn name(&mut self) -> String {
        self.named += 1;
        format!("{}.{}", self.prefix, self.named)
    }

    /// Adds an instruction, and names its result.
    pub fn value(&mut self, instruction: String) -> String {
        let name = self.name();
        self.set(&name, instruction);
        name
    }

    pub fn set(&mut self, result: &str, instruction: String) {
        self.run(format!("{result} = {instruction}"));
    }

    pub fn run(&mut self, instruction: impl AsRef<str>) {
        self.text += &format!("  {}{}\n", instruction.as_ref(), self.location);
    }
}

/// `changes` has slices of the text, each with what is to stand there.
pub fn replaced(text: &str, changes: Vec<(&str, String)>) -> String {
    let mut edits = Edits::new(text, "");
    for (part, new) in changes {
        edits.replace(part, new);
    }
    edits.apply(|_| true)
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str, prefix: &'static str) -> Self {
        Self {
            text,
            prefix,
            named: 0,
            changes: Vec::new(),
            declarations: BTreeMap::new(),
        }
    }

    /// Begins code that has the same place in the source as `like`.
    pub fn code(&mut self, like: &Instruction) -> Code {
        self.named += 1;
        Code {
            text: String::new(),
            prefix: format!("%{}.{}", self.prefix, self.named),
            named: 0,
            location: like.location_suffix(),
        }
    }

    /// `part` is a slice of the module.
    pub fn replace(&mut self, part: &'a str, text: impl Into<String>) {
        let start = offset_in(self.text, part);
        self.changes.push((start..start + part.len(), text.into()));
    }

    pub fn put_before(&mut self, instruction: &Instruction<'a>, code: Code) {
        self.replace(&instruction.text[..0], code.text);
    }

    pub fn put_for(&mut self, instruction: &Instruction<'a>, code: Code) {
        self.replace(instruction.text, code.text.trim_end());
    }

    /// Unless the module has that function.
    pub fn declare(&mut self, signature: impl Into<String>) {
        let signature = signature.into();
        let name = names(&signature, b'@').next().unwrap_or_default();
        self.declarations.insert(name.into(), signature);
    }

    pub fn apply(mut self, is_declared: impl Fn(&str) -> bool) -> String {
        self.changes
            .sort_by_key(|(range, _)| (range.start, range.end));
        let mut edited = String::with_capacity(self.text.len() + self.text.len() / 16);
        let mut done = 0;
        for (range, text) in &self.changes {
            // Several passes may ask for the same change.
            if range.start >= done {
                edited += &self.text[done..range.start];
                edited += text;
                done = range.end;
            }
        }
        edited += &self.text[done..];
        for (_, signature) in self.declarations.iter().filter(|it| !is_declared(it.0)) {
            edited += &format!("declare {signature}\n");
        }
        edited
    }
}
