//! SHA-256 of files and of values.

use crate::model::with_secrets_exposed;
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::io::{self, Write};
use std::path::Path;

/// Hashes and counts what is written through it.
pub struct Hashing<W> {
    inner: W,
    hasher: Sha256,
    pub length: u64,
}

impl<W: Write> Hashing<W> {
    pub fn new(inner: W) -> Self {
        Self {
            inner,
            hasher: Sha256::new(),
            length: 0,
        }
    }

    pub fn finish(self) -> [u8; 32] {
        self.hasher.finalize().into()
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn of_file(path: &Path) -> io::Result<String> {
    let mut hashing = Hashing::new(io::sink());
    io::copy(&mut fs_err::File::open(path)?, &mut hashing)?;
    Ok(hex::encode(hashing.finish()))
}

/// A short name for a value, for keys and folder names.
pub fn key(value: &impl Serialize) -> String {
    let json = with_secrets_exposed(|| serde_json::to_vec(value))
        .expect("keys are made of strings, lists and maps");
    hex::encode(&Sha256::digest(json)[..10])
}
