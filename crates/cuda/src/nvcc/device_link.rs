//! The object of a device link. It holds the linked device code, under the names by which
//! relocatable objects register it, so that any linker can finish the job.

use std::collections::BTreeSet;

/// From clang 19 on, each object has an ending of its own after these.
const CODE: &str = "__hip_fatbin";
const HANDLE: &str = "__hip_gpubin_handle";

#[derive(Default)]
pub struct Symbols {
    undefined: BTreeSet<String>,
    defined: BTreeSet<String>,
}

impl Symbols {
    /// From what `nm --portability` prints.
    pub fn of(listing: &str) -> Self {
        let mut symbols = Self::default();
        let is_ours = |line: &&str| line.starts_with(CODE) || line.starts_with(HANDLE);
        for line in listing.lines().filter(is_ours) {
            match line.split(' ').collect::<Vec<_>>()[..] {
                [name, "U", ..] => symbols.undefined.insert(name.into()),
                [name, "R" | "D" | "B", ..] => symbols.defined.insert(name.into()),
                _ => false,
            };
        }
        symbols
    }

    pub fn need_device_link(&self) -> bool {
        !self.undefined.is_empty()
    }

    /// Whether the file is the object of an earlier device link.
    pub fn are_of_device_link(&self) -> bool {
        self.undefined.is_empty() && self.defined.contains(CODE)
    }

    pub fn add(&mut self, other: Self) {
        self.undefined.extend(other.undefined);
    }

    /// `code` is the file of the linked device code. It is read only if a symbol needs it.
    pub fn assembly(&self, code: &str) -> String {
        let mut text = String::from(".section .note.GNU-stack,\"\",@progbits\n");
        if !self.need_device_link() {
            return text;
        }
        let labels = |start: &str| -> String {
            let names = self.undefined.iter().map(String::as_str).chain([CODE]);
            let names: BTreeSet<_> = names.filter(|name| name.starts_with(start)).collect();
            let label = |name| format!(".globl {name}\n.hidden {name}\n{name}:\n");
            names.into_iter().map(label).collect()
        };
        let code = code.replace('\\', "\\\\").replace('"', "\\\"");
        text += ".section .hip_fatbin,\"a\",@progbits\n.p2align 12\n";
        text += &format!("{}.incbin \"{code}\"\n", labels(CODE));
        text + &format!(".bss\n.p2align 3\n{}.zero 8\n", labels(HANDLE))
    }
}
