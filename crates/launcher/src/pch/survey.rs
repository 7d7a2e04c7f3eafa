//! A survey preprocesses a pass's preamble once, and notes every name in its headers. A macro that
//! is not among them cannot reach the headers, so it neither splits nor forbids a precompiled one.

use super::flags::{Defines, defines_of, flags_for, reaching};
use super::pass::{Pass, compiler};
use crate::cache::inputs::{Inputs, Reads, Texts, read_all};
use crate::command_line::Flag;
use crate::os_text;
use crate::patterns::identifiers;
use crate::{digest, process};
use anyhow::Result;
use bstr::ByteSlice;
use protocol::Wanted;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};

#[derive(Serialize, Deserialize)]
pub struct Facts {
    /// Those of the compile's macros that reach the headers.
    pub defines: Defines,
    /// Those that the headers define or undefine.
    macros: BTreeSet<String>,
    pub inputs: Inputs,
}

/// Every word of the headers, each between spaces.
struct Names(Vec<u8>);

impl Names {
    fn of(texts: &Texts) -> Self {
        let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
        let words = texts.values().flat_map(|text| text.split(ends_word));
        let each_once: HashSet<_> = words.filter(|word| !word.is_empty()).collect();
        Self([b" ", &bstr::join(" ", each_once)[..], b" "].concat())
    }

    fn have(&self, name: &str) -> bool {
        self.0.contains_str(format!(" {name} "))
    }

    fn reached_by(&self, flags: &[Flag]) -> Defines {
        reaching(&defines_of(flags), |name| self.have(name))
    }
}

pub struct Survey {
    pub facts: Facts,
    names: Names,
    /// Whether it is in the cache that a launcher cannot write to. Then dcuforge can precompile
    /// these headers.
    pub is_shared: bool,
}

/// What the preprocessor read and defined.
#[derive(Default, PartialEq)]
struct Preprocessed {
    files: BTreeSet<String>,
    macros: BTreeSet<String>,
}

/// The file in a line such as `# 1 "a.h" 2`, whose name is escaped as in C.
fn marked_file(line: &[u8]) -> Option<String> {
    let after_number = line
        .strip_prefix(b"# ")?
        .trim_start_with(|it| it.is_ascii_digit());
    let (mut rest, mut name) = (after_number.strip_prefix(b" \"")?, Vec::new());
    loop {
        let (byte, length) = match rest {
            [b'"', ..] => return Some(os_text::of_bytes(&name)),
            [b'\\', b'0'..=b'7', ..] => (
                u8::from_str_radix(rest.get(1..4)?.to_str().ok()?, 8).ok()?,
                4,
            ),
            [b'\\', escaped, ..] => (*escaped, 2),
            _ => (*rest.first()?, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

/// None if the headers are in error.
fn preprocess(pass: &Pass, flags: &[Flag]) -> Result<Option<Preprocessed>> {
    let header = pass.header();
    let mut preprocessor = compiler(&pass.call, flags, &["-E", "-dD"], &header);
    let output = process::output_unless_machine_fails(&mut preprocessor)?;
    let mut seen = Preprocessed::default();
    for line in output.stdout.lines().filter(|line| line.starts_with(b"#")) {
        let is_real = |file: &String| !file.starts_with('<') && *file != header;
        seen.files.extend(marked_file(line).filter(is_real));
        let definition = line
            .strip_prefix(b"#define ")
            .or(line.strip_prefix(b"#undef "));
        // What precedes the first real file is predefined.
        if let Some(definition) = definition.filter(|_| !seen.files.is_empty()) {
            let definition = definition.to_str_lossy();
            seen.macros
                .extend(identifiers(&definition).next().map(String::from));
        }
    }
    Ok(output.status.success().then_some(seen))
}

impl Survey {
    pub fn stored(pass: &Pass) -> Option<Self> {
        let search_path = pass.call.search_path();
        for bucket in pass.buckets.iter().rev() {
            for entry in bucket.entries::<Facts>() {
                let (facts, names) = (entry.facts, Names(entry.payload));
                if facts.defines == names.reached_by(&pass.flags)
                    && facts.inputs.still_hold(&search_path, pass.context.disk)
                {
                    bucket.mark_used(&entry.path);
                    return Some(Self {
                        facts,
                        names,
                        is_shared: bucket.is_read_only,
                    });
                }
            }
        }
        None
    }

    /// dcuforge takes it for all packages, if it will. None if the headers cannot be precompiled.
    pub fn new(pass: &Pass) -> Result<Option<Self>> {
        if pass.buckets.read_only.is_some() {
            pass.ask_for(Wanted::Survey)?;
            if let Some(survey) = Self::stored(pass) {
                return Ok(Some(survey));
            }
        }
        Self::take(pass, false)
    }

    pub fn take(pass: &Pass, is_for_others: bool) -> Result<Option<Self>> {
        let disk = pass.context.disk;
        let is_toolchains = |seen: &Preprocessed| !seen.files.iter().any(|it| disk.is_users(it));
        let Some(seen) = preprocess(pass, &pass.flags)?.filter(is_toolchains) else {
            return Ok(None);
        };
        let texts = read_all(&seen.files)?;
        let reads = Reads {
            texts: &texts,
            forced: Vec::new(),
            precompiled: &[],
        };
        let Some(inputs) = Inputs::note(reads, &pass.call.search_path(), disk) else {
            return Ok(None);
        };
        let names = Names::of(&texts);
        let (defines, macros) = (names.reached_by(&pass.flags), seen.macros.clone());
        let facts = Facts {
            defines,
            macros,
            inputs,
        };
        let survey = Self {
            facts,
            names,
            is_shared: false,
        };
        // By pasting, a header can form a name that it does not hold. That must not reach others.
        if is_for_others
            && survey.facts.defines != defines_of(&pass.flags)
            && preprocess(pass, &survey.flags_of(pass))? != Some(seen)
        {
            return Ok(None);
        }
        pass.buckets
            .writable
            .add(&survey.key(), &survey.facts, &survey.names.0);
        Ok(Some(survey))
    }

    pub fn key(&self) -> String {
        digest::key(&(&self.facts.inputs.signature, &self.facts.defines))
    }

    /// The pass's, without the macros that do not reach the headers.
    pub fn flags_of(&self, pass: &Pass) -> Vec<Flag> {
        let others = pass.flags.iter().filter(|flag| !flag.is_define());
        others
            .cloned()
            .chain(flags_for(&self.facts.defines))
            .collect()
    }

    /// A precompiled header comes before all that the project defines and tests.
    pub fn suits(&self, pass: &Pass) -> bool {
        let reaches_headers = pass.preamble.defined.iter().any(|it| self.names.have(it));
        !reaches_headers && pass.preamble.tested.is_disjoint(&self.facts.macros)
    }
}
