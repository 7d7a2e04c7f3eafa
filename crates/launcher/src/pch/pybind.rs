//! Compiles pybind11's large functions once, where every file with bindings would do it again.
//!
//! clang is shown copies of its headers in which those functions are only declared. An object that
//! calls one is joined with the core, which has them under their usual names. A function that a
//! release spells otherwise stays as it is.

use super::flags::flags_for;
use super::pass::Pass;
use super::preamble::EXTENSION;
use super::survey::Survey;
use crate::cache::shared::Buckets;
use crate::command_line::words_of;
use crate::os_text::os;
use crate::patterns::Lazy;
use crate::{digest, files, paths, process, work};
use anyhow::Result;
use bstr::ByteSlice;
use protocol::Wanted;
use regex::bytes::{Captures, Regex};
use serde_json::json;

const LARGE_FUNCTIONS: [(&str, &[&str]); 3] = [
    ("pybind11.h", &["initialize_generic", "dispatcher"]),
    ("pytypes.h", &["format_value_and_trace"]),
    ("detail/internals.h", &["get_internals"]),
];
/// Unless the class declares it inline, every file generates its vtable, with all that that calls.
static KEY_FUNCTION: Lazy = Lazy::new(r"(?m)^ +(const char \*what\(\) const noexcept override;)");
/// The objects of these are no plain ELF files.
const FORBIDDING: [&str; 3] = ["-flto", "-fgpu-rdc", "-emit-llvm"];
static FOR_CORE: Lazy =
    Lazy::new("^(-I|-isystem|-idirafter|--?std(lib)?=|--sysroot|--gcc-|-m|-fclang-abi)");
const NOT_FOR_CORE: [&str; 2] = ["-mllvm", "-mcode-object"];

fn ascii_regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("valid")
}

/// On one line, so that messages keep their places.
fn with_declaration(definition: &Captures) -> Vec<u8> {
    let [start, name, rest] = [1, 2, 3].map(|group| definition[group].as_bstr());
    let declared = bstr::join(
        " ",
        bstr::concat([start, name, rest]).fields_with(char::is_whitespace),
    );
    let declared = declared.as_bstr();
    format!("DCUFORGE_DECLARE({declared};) DCUFORGE_KEEP {start}DCUFORGE_NAME({name}){rest} {{")
        .into()
}

fn edited(mut text: Vec<u8>, functions: &[&str], macros: &[u8]) -> Vec<u8> {
    const START: &str = r"(?m)^ *((?:[\w:]+ ){1,3}[*&]?)";
    const REST: &str = r"(\([\w\s:*&,]*\)(?: const)?) \{$";
    for name in functions {
        let definition = ascii_regex(&format!("{START}({name}){REST}"));
        text = definition.replace(&text, with_declaration).into_owned();
    }
    let text = KEY_FUNCTION.replace_all(&text, b"inline $1");
    [macros, b"#line 1\n", &text].concat()
}

/// Writes the copies, and returns the file that puts them in their originals' places.
fn overlay_for(folder: &str) -> Result<String> {
    let macros = fs_err::read(work::runtime("precompiled/pybind_macros.h"))?;
    let mut originals = Vec::new();
    for (name, functions) in LARGE_FUNCTIONS {
        let path = paths::join(folder, name);
        originals.push((fs_err::read(os(&path))?, path, functions));
    }
    let digests: Vec<_> = originals
        .iter()
        .map(|(text, ..)| digest::sha256(text))
        .collect();
    let key = digest::key(&(folder, digests, digest::sha256(&macros), LARGE_FUNCTIONS));
    let overlay = work::precompiled(&format!("pybind-{key}.json"));
    if paths::exists(&overlay) {
        return Ok(overlay);
    }
    let mut roots = Vec::new();
    for (at, (text, path, functions)) in originals.into_iter().enumerate() {
        let copy = work::precompiled(&format!("pybind-{key}-{at}.h"));
        files::write_whole(&copy, edited(text, functions, &macros))?;
        roots.push(json!({"type": "file", "name": path, "external-contents": copy}));
    }
    let mapping = json!({"version": 0, "use-external-names": false, "roots": roots});
    files::write_whole(&overlay, mapping.to_string())?;
    Ok(overlay)
}

fn calls_large_function(object: &[u8]) -> bool {
    let names: Vec<_> = LARGE_FUNCTIONS
        .iter()
        .flat_map(|(_, names)| *names)
        .copied()
        .collect();
    ascii_regex(&format!(r"_ZNK?8pybind11\w*\d({})[BE]", names.join("|"))).is_match(object)
}

pub struct Core<'a> {
    pass: &'a Pass<'a>,
    clang: &'a str,
    overlay: String,
    /// Those of the pass that bear on it.
    args: Vec<String>,
    is_shared: bool,
    buckets: Buckets,
}

impl<'a> Core<'a> {
    /// None if the pass is to keep pybind11 whole.
    pub fn of(pass: &'a Pass<'a>, survey: &Survey) -> Result<Option<Self>> {
        let plan = pass.context.plan;
        let is_wanted = plan.torch_first
            && !pass.is_for_device()
            && !pass.flags.iter().any(|flag| flag.starts_with(&FORBIDDING))
            && pass.preamble.includes.iter().any(|name| name == EXTENSION);
        let files = &survey.facts.inputs.files;
        let main = files.iter().find(|it| it.ends_with("/pybind11/pybind11.h"));
        let (true, Some(clang), Some(main)) = (is_wanted, &plan.host_clang, main) else {
            return Ok(None);
        };
        let folder = paths::absolute(paths::folder(main));
        let is_there = |(name, _): &(&str, _)| paths::is_file(&paths::join(&folder, name));
        if !LARGE_FUNCTIONS.iter().all(is_there) {
            return Ok(None);
        }
        let overlay = overlay_for(&folder)?;
        let mut flags = pass.flags.clone();
        flags.retain(|flag| FOR_CORE.matches(&flag.name) && !flag.starts_with(&NOT_FOR_CORE));
        flags.extend(flags_for(&survey.facts.defines));
        let key = digest::key(&(&pass.key, survey.key(), &overlay));
        Ok(Some(Self {
            pass,
            clang,
            overlay,
            args: words_of(&flags),
            is_shared: survey.is_shared,
            buckets: pass.context.caches.buckets(&format!("object-{key}")),
        }))
    }

    /// For each compile that reads the copies.
    pub fn flags(&self) -> Vec<String> {
        vec![
            format!("-ivfsoverlay{}", self.overlay),
            "-Wno-undefined-inline".into(),
        ]
    }

    fn stored(&self) -> Option<Vec<u8>> {
        self.buckets.iter().find_map(|bucket| {
            let entry = bucket.entries::<()>().next()?;
            bucket.mark_used(&entry.path);
            Some(entry.payload)
        })
    }

    fn compiled(&self) -> Result<Option<Vec<u8>>> {
        let scratch = tempfile::tempdir()?;
        let path = scratch.path().join("core.o");
        let mut clang = self.pass.call.tool(self.clang);
        clang
            .arg("--driver-mode=g++")
            .args(&self.args)
            .args(self.flags());
        clang.args([
            "-O2",
            "-fPIC",
            "-w",
            "-c",
            &work::runtime("precompiled/pybind_core.cpp"),
        ]);
        if !process::succeeds(clang.arg("-o").arg(&path))? {
            return Ok(None);
        }
        let object = fs_err::read(path)?;
        self.buckets.writable.add(&(), &(), &object);
        Ok(Some(object))
    }

    /// None if it does not compile.
    pub fn object(&self) -> Result<Option<Vec<u8>>> {
        let mut stored = self.stored();
        if stored.is_none() && self.is_shared {
            self.pass.ask_for(Wanted::Core)?;
            stored = self.stored();
        }
        if stored.is_some() {
            Ok(stored)
        } else {
            self.compiled()
        }
    }

    /// False if the object needs the core, and cannot have it.
    pub fn join(&self, output: &str) -> Result<bool> {
        let own = fs_err::read(os(output))?;
        if !calls_large_function(&own) {
            return Ok(true);
        }
        let Some(core) = self.object()? else {
            return Ok(false);
        };
        let scratch = tempfile::tempdir()?;
        let mut linker = self.pass.call.tool("ld");
        linker.arg("-r");
        for (name, object) in [("own.o", own), ("core.o", core)] {
            fs_err::write(scratch.path().join(name), object)?;
            linker.arg(scratch.path().join(name));
        }
        process::succeeds(linker.args(["-o", output]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::Folder;

    const MACROS: &[u8] = include_bytes!("../../../../runtime/precompiled/pybind_macros.h");
    const HEADER: &str = "struct function {
    static int *dispatcher(int *self,
                           long count) {
        return self + count + __LINE__;
    }
};
int *call(int *self) { return function::dispatcher(self, 1); }
";

    fn with_edited_header() -> Folder {
        let folder = Folder::new();
        folder.write(
            "a.cpp",
            edited(HEADER.into(), &["dispatcher", "absent"], MACROS),
        );
        folder
    }

    #[test]
    fn a_large_function_is_defined_in_the_core_alone() {
        let folder = with_edited_header();
        let listing = "nm -C a.o | grep -o '. function::[a-z_]*'";
        let symbols = |flag| folder.shell(&format!("g++ -c a.cpp {flag}; {listing}"));
        assert_eq!(symbols(""), "U function::dispatcher");
        assert_eq!(symbols("-DDCUFORGE_PYBIND_CORE"), "W function::dispatcher");
    }

    #[test]
    fn lines_keep_their_numbers() {
        let preprocessed = with_edited_header().shell("g++ -E a.cpp");
        assert!(preprocessed.contains("self + count + 4;"), "{preprocessed}");
    }
}
