//! The programs that clang's driver would run for a call, as `-###` lists them.

use crate::os_text;
use crate::patterns::Lazy;

static STEP: Lazy = Lazy::new(r#"(?ms)^( "(?:[^"\\]|\\.)*")+$"#);
static OF_DRIVER: Lazy = Lazy::new("(?m)^[^ ]*: (warning|(fatal )?error): .*\n");
/// What a front end is to make. Any other action needs no stage.
const ACTIONS: [&str; 4] = ["-emit-obj", "-emit-llvm-bc", "-emit-llvm", "-S"];
const LANGUAGES: [&str; 2] = ["hip", "hip-cpp-output"];

/// A program with its arguments. A front end's end in `-o OUTPUT -x LANGUAGE INPUT`.
#[derive(Clone)]
pub struct Step(pub Vec<String>);

pub fn steps_in(listing: &str) -> Vec<Step> {
    let lines = STEP.find_iter(listing.as_bytes());
    let words = lines.filter_map(|line| shlex::split(&os_text::of_bytes(line.as_bytes())));
    words.map(Step).collect()
}

/// The driver's own warnings and errors, without its version and its steps.
pub fn messages_in(listing: &str) -> String {
    let lines = OF_DRIVER.find_iter(listing.as_bytes());
    lines.map(|it| os_text::of_bytes(it.as_bytes())).collect()
}

impl Step {
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.0.iter().any(|word| word.starts_with(prefix))
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        let pair = self.0.windows(2).rfind(|pair| pair[0] == flag)?;
        Some(&pair[1])
    }

    /// Whether it compiles HIP source to code.
    pub fn is_front_end(&self) -> bool {
        let is_source = |language| LANGUAGES.contains(&language);
        self.has("-cc1")
            && self.value_of("-x").is_some_and(is_source)
            && ACTIONS.iter().any(|action| self.has(action))
    }

    pub fn is_for_device(&self) -> bool {
        self.has("-fcuda-is-device")
    }

    pub fn without(mut self, flags: &[&str]) -> Self {
        self.0.retain(|word| !flags.contains(&word.as_str()));
        self
    }

    /// Each of these flags has a value, which goes too.
    pub fn without_pairs(self, flags: &[&str]) -> Self {
        let (mut kept, mut words) = (Vec::new(), self.0.into_iter());
        while let Some(word) = words.next() {
            if flags.contains(&word.as_str()) {
                words.next();
            } else {
                kept.push(word);
            }
        }
        Self(kept)
    }

    /// They go before the input.
    pub fn with(mut self, words: &[&str]) -> Self {
        let language = self.0.iter().rposition(|word| word == "-x");
        let at = language.unwrap_or(self.0.len());
        self.0.splice(at..at, words.iter().map(|it| it.to_string()));
        self
    }

    /// With another action and another output.
    pub fn making(self, action: &str, output: &str) -> Self {
        let idle = self.without(&ACTIONS).without(&["-emit-llvm-uselists"]);
        idle.without_pairs(&["-o"]).with(&[action, "-o", output])
    }

    /// With another input, for which it is to list no headers.
    pub fn reading(self, language: &str, input: &str) -> Self {
        let about_headers = [
            "-include",
            "-dependency-file",
            "-header-include-file",
            "-MT",
        ];
        let mut step = self.without_pairs(&about_headers).without_pairs(&["-x"]);
        step.0.pop();
        step.0.extend(["-x", language, input].map(String::from));
        step
    }

    /// For IR as text, which has the device's libraries already.
    pub fn reading_ir(self, input: &str) -> Self {
        let step = self.reading("ir", input).without(&["-discard-value-names"]);
        step.without_pairs(&["-include-pch", "-mlink-builtin-bitcode"])
    }
}
