//! What a run of the binary printed, reported and built.

use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::process::Output;

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    /// Asserts the exit code, and an error and a hint that hold these words between them.
    #[track_caller]
    pub fn refused(self, code: i32, words: &[&str]) -> Self {
        let run = self.expect(code);
        assert!(
            run.stderr.contains("error: ") && run.stderr.contains("\nhint: "),
            "{}",
            run.stderr
        );
        words
            .iter()
            .for_each(|word| assert!(run.stderr.contains(word), "no `{word}` in\n{}", run.stderr));
        run
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn report(&self) -> Value {
        self.json()["builds"][0].clone()
    }

    pub fn attempts(&self) -> Vec<Value> {
        self.report()["attempts"].as_array().unwrap().clone()
    }

    /// The kinds that the build met, in order and each once.
    pub fn kinds(&self) -> Vec<String> {
        let mut kinds = Vec::new();
        for finding in self
            .attempts()
            .iter()
            .flat_map(|attempt| attempt["findings"].as_array().unwrap().clone())
        {
            let kind = finding["kind"].as_str().unwrap().to_string();
            kinds.extend(Some(kind).filter(|kind| !kinds.contains(kind)));
        }
        kinds
    }

    /// The fixes of the last attempt.
    pub fn fixes(&self) -> Vec<String> {
        serde_json::from_value(self.attempts().last().unwrap()["fixes"].clone()).unwrap()
    }

    pub fn check(&self, name: &str) -> Value {
        self.report()["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|check| check["name"] == name)
            .unwrap()
            .clone()
    }

    pub fn wheel(&self) -> PathBuf {
        self.report()["artifacts"][0]["path"]
            .as_str()
            .unwrap()
            .into()
    }

    pub fn members(&self) -> BTreeMap<String, Vec<u8>> {
        let mut wheel = zip::ZipArchive::new(std::fs::File::open(self.wheel()).unwrap()).unwrap();
        let count = wheel.len();
        let read = |index| {
            let (mut member, mut bytes) = (wheel.by_index(index).unwrap(), Vec::new());
            member.read_to_end(&mut bytes).unwrap();
            (member.name().unwrap().to_string(), bytes)
        };
        (0..count).map(read).collect()
    }

    pub fn lock(&self) -> Value {
        let (_, text) = self
            .members()
            .into_iter()
            .find(|(name, _)| name.ends_with("/dcuforge-lock.json"))
            .unwrap();
        serde_json::from_slice(&text).unwrap()
    }

    pub fn libraries(&self) -> BTreeMap<String, Vec<u8>> {
        self.members()
            .into_iter()
            .filter(|(name, _)| name.ends_with(".so"))
            .collect()
    }
}
