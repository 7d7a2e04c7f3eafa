//! Why a statement has no translation.

/// The rules know these stops by the word PTX.
#[derive(Debug)]
pub struct Refusal(pub String);

pub type Result<T> = std::result::Result<T, Refusal>;

pub const OLDER_CARDS: &str = "The source may have another branch for older cards: \
    build with -arch=sm_80, or with TORCH_CUDA_ARCH_LIST=8.0";

pub fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Refusal(reason.into()))
}

/// The start of a text that may be long, on one line.
pub fn excerpt(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(60)
        .collect()
}
