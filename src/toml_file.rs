//! Reads a versioned TOML file, with errors that point at the line.

use crate::error::{Error, Result, nearest};
use crate::redaction::{note_malformed, redacted};
use serde::{Deserialize, Deserializer, de};
use std::{io::Read, ops::Range, path::Path};

const MAX_BYTES: u64 = 1 << 20;

pub struct TomlFile {
    pub label: String,
    pub text: String,
}

/// The `format` key of every stored file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Format;

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        match i64::deserialize(deserializer)? {
            1 => Ok(Self),
            other => Err(de::Error::custom(format!(
                "format {other} needs a newer dcuforge: this one reads format 1"
            ))),
        }
    }
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::new(path.display().to_string(), &Self::bytes_of(path)?)
    }

    /// At most one more than the limit.
    pub fn bytes_of(path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        fs_err::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::usage(error.to_string()).hint("check the path."))?;
        Ok(bytes)
    }

    pub fn new(label: String, bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::usage(format!("{label} is over the limit of 1 MiB"))
                .hint("is it the right file?"));
        }
        Ok(Self {
            text: Self::text_of(&label, bytes)?,
            label,
        })
    }

    /// The text of a file as any editor saves it.
    pub fn text_of(label: &str, bytes: &[u8]) -> Result<String> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            let message = format!("{label} is not UTF-8 text");
            return Err(Error::usage(message).hint("save it as UTF-8."));
        }
        Ok(text.replace("\r\n", "\n"))
    }

    pub fn parse<T: de::DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(rename = "format")]
            _format: Format,
        }
        // The version first: a newer file's unknown keys are not typos.
        self.deserialize::<Versioned>()?;
        self.deserialize()
    }

    fn deserialize<T: de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            self.error_at(error.span().unwrap_or(0..0), error.message())
                .hint(advice(error.message()))
        })
    }

    pub fn error_at(&self, span: Range<usize>, message: &str) -> Error {
        note_malformed(&self.text);
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let number = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count();
        let whole_line = self.text[line_start..].lines().next().unwrap_or("");
        let line: String = redacted(whole_line).chars().take(200).collect();
        let gutter = " ".repeat(number.to_string().len());
        let caret = " ".repeat(column.min(200));
        Error::usage(format!(
            "{}:{number}:{}: {message}\n {number} | {line}\n {gutter} | {caret}^",
            self.label,
            column + 1
        ))
    }
}

fn advice(message: &str) -> String {
    // serde quotes the wrong key first, then the right ones.
    let mut quoted = message.split('`').skip(1).step_by(2);
    let wrong = quoted.next().filter(|_| message.starts_with("unknown "));
    match wrong.and_then(|wrong| nearest(wrong, quoted)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if message == "missing field `format`" => {
            "begin the file with the line `format = 1`.".into()
        }
        None => "mend that line; the pages in dcuforge's docs/ describe each format.".into(),
    }
}
