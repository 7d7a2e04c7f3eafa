//! What dcuforge keeps of the launcher's record of a compiler call.

use crate::error::Result;
use crate::model::{Condition, Objects};
use crate::redaction::redacted;
use crate::sandbox::Sandbox;
use crate::system::scratch::Scratch;
use protocol::{Ported, RECORDS, Record, Way};
use std::io::{self, BufReader};
use std::path::Path;

#[derive(Clone)]
pub struct Call {
    /// The record's path in the sandbox.
    pub record: String,
    command: Vec<String>,
    /// None for a link.
    pub source: Option<String>,
    pub is_hip: bool,
    /// Set if the hook ran it; then it is no feature test that a setup.py expects to fail.
    pub place_in_pool: Option<u32>,
    pub output: String,
    pub failed: bool,
    pub way: Way,
    /// A digest of all that it read, if the cache knows that.
    pub inputs: Option<String>,
    pub ported: Vec<Ported>,
    /// One of CUDA's own headers that a HIP compile read.
    facade_header: Option<String>,
}

impl Call {
    /// `path` is the record's, and `facade` has the folders of CUDA's own headers.
    pub fn of(record: Record, path: String, facade: &[String]) -> Self {
        let is_in_facade =
            |header: &String| facade.iter().any(|it| Path::new(header).starts_with(it));
        let failed = record.status != 0;
        Self {
            record: path,
            command: record.command,
            source: record.source,
            is_hip: record.hip,
            place_in_pool: record.place_in_pool,
            // The warnings of a thousand files would add up.
            output: redacted(if failed { &record.output } else { "" }),
            way: record.way,
            inputs: record.inputs,
            ported: record.cuda,
            failed,
            facade_header: record.headers.into_iter().find(is_in_facade),
        }
    }

    pub fn name(&self) -> &str {
        self.source.as_deref().unwrap_or("the link")
    }

    pub fn command_line(&self) -> String {
        shlex::try_join(self.command.iter().map(String::as_str)).unwrap_or_default()
    }

    /// Says how the call breaks the condition, in the form of a compiler's error.
    pub fn violation(&self, condition: Condition) -> Option<String> {
        match condition {
            Condition::NoFacadeHeaders => {
                let source = self.source.as_deref()?;
                Some(format!(
                    "{source}:1: error: a HIP compile read CUDA's header '{}'\n",
                    self.facade_header.as_ref()?
                ))
            }
        }
    }
}

pub(super) fn read_all(sandbox: &dyn Sandbox, facade: &[String]) -> Result<Vec<Call>> {
    let scratch = Scratch::new()?;
    let tar = scratch.join("calls.tar");
    sandbox.get(RECORDS, &tar)?;
    let mut calls = Vec::new();
    for entry in tar::Archive::new(fs_err::File::open(tar)?).entries()? {
        let entry = entry?;
        let name = entry.path()?.to_string_lossy().into_owned();
        if name.ends_with(".json") {
            let record: Record =
                serde_json::from_reader(BufReader::new(entry)).map_err(io::Error::from)?;
            calls.push(Call::of(record, sandbox.path(&name), facade));
        }
    }
    // Which of two parallel calls began first is chance, and must not decide which fixes are found.
    calls.sort_by(|a, b| (a.place_in_pool, &a.record).cmp(&(b.place_in_pool, &b.record)));
    Ok(calls)
}

/// How the calls came by their objects.
pub fn objects_of(calls: &[Call]) -> Objects {
    let count = |way| {
        calls
            .iter()
            .filter(|call| call.source.is_some() && call.way == way)
            .count()
    };
    let with_precompiled_headers = count(Way::Precompiled);
    Objects {
        reused: count(Way::Reused),
        compiled: count(Way::Compiled) + with_precompiled_headers,
        with_precompiled_headers,
    }
}
