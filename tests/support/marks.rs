//! Tiny recipes whose artifacts hold strings `MARK=...`, which say what they were made from.

use super::{Bench, Run};
use std::collections::BTreeSet;
use std::io::{Read, Write};

/// A rule for an undeclared name. `remedy` is the body of its first.
pub fn rule_for(name: &str, remedy: &str) -> String {
    let sample = format!("a.hip:3:1: error: use of undeclared identifier '{name}'");
    let head = "format = 1\ncause = 'It is not defined.'\ncheck = 'Look.'\ncure = 'Define it.'";
    format!(
        "{head}\n\
         [[signature]]\n\
         pattern = '{{undeclared:{name}}}'\n\
         sample = \"{sample}\"\n\
         [[remedy]]\n\
         {remedy}\n"
    )
}

/// A step that leaves the version of a package from `add_local_wheel` as a mark.
pub fn prints_version(module: &str) -> String {
    format!("python -c 'import {module}; print(\"MARK=\" + {module}.V)' > $PREFIX/version")
}

impl Bench {
    /// Writes `p.toml`, for an archive of what `steps` make of the folder `p`.
    pub fn steps_recipe(&self, steps: &str, rest: &str) {
        self.write("p/README", "");
        let head =
            "format = 1\nname = 'p'\nartifact = 'archive'\ngpu-code = false\nsource.path = 'p'";
        self.write(
            "p.toml",
            format!("{head}\nbuild.steps = ['''{steps}\n''']\n{rest}"),
        );
    }

    /// pip then sees the folder `links`, and no index.
    pub fn use_local_wheels(&mut self) {
        self.shell("mkdir links");
        self.set("PIP_FIND_LINKS", &self.text_path("links"));
        self.set("PIP_NO_INDEX", "1");
    }

    pub fn add_local_wheel(&self, name: &str, version: &str) {
        let file =
            std::fs::File::create(self.path(&format!("links/{name}-{version}-py3-none-any.whl")))
                .unwrap();
        let (mut wheel, info) = (
            zip::ZipWriter::new(file),
            format!("{name}-{version}.dist-info"),
        );
        for (member, text) in [
            (format!("{name}.py"), format!("V = '{version}'\n")),
            (
                format!("{info}/METADATA"),
                format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"),
            ),
            (
                format!("{info}/WHEEL"),
                "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".into(),
            ),
            (format!("{info}/RECORD"), String::new()),
        ] {
            wheel
                .start_file(member, zip::write::SimpleFileOptions::DEFAULT)
                .unwrap();
            wheel.write_all(text.as_bytes()).unwrap();
        }
        wheel.finish().unwrap();
    }
}

impl Run {
    /// The contents of what the build made, without dcuforge's own files.
    fn made_files(&self) -> Vec<Vec<u8>> {
        if self.wheel().extension().is_some_and(|it| it == "whl") {
            return self
                .members()
                .into_iter()
                .filter(|(name, _)| !name.contains(".dist-info/"))
                .map(|it| it.1)
                .collect();
        }
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(
            std::fs::File::open(self.wheel()).unwrap(),
        ));
        let read = |mut entry: tar::Entry<_>| {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).unwrap();
            (!entry
                .path()
                .unwrap()
                .to_string_lossy()
                .contains("share/dcuforge"))
            .then_some(bytes)
        };
        archive
            .entries()
            .unwrap()
            .map(Result::unwrap)
            .filter_map(read)
            .collect()
    }

    pub fn marks(&self) -> BTreeSet<String> {
        let (mark, files) = (
            regex::bytes::Regex::new(r"(?-u)MARK=(\w+)").unwrap(),
            self.made_files(),
        );
        let found = files.iter().flat_map(|bytes| mark.captures_iter(bytes));
        found
            .map(|it| String::from_utf8_lossy(&it[1]).into())
            .collect()
    }

    /// All of them, joined.
    pub fn mark(&self) -> String {
        Vec::from_iter(self.marks()).join(" ")
    }
}
