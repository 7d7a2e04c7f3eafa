//! Chooses the one width of the warps of an extension that hipify ports.
//!
//! It is 64 for HIP source, and for source whose compiled lines bring in a 64 of their own.
//! Otherwise it is CUDA's 32. The real preprocessor says which lines are compiled.

mod evidence;
mod listing;
mod sides;
mod signs;
#[cfg(test)]
mod tests;
mod written;

pub use evidence::Evidence;
pub use sides::{LISTING_FLAGS, Sides};
pub use written::OwnFile;

use crate::{Location, Stop};
use evidence::Sign;
use includes::without_comments_and_literals;
use protocol::Width;

/// A source whose files all fail this need not be preprocessed.
pub fn may_have_evidence(text: &[u8]) -> bool {
    signs::MAY_HAVE_EVIDENCE.is_match(text)
}

/// Whether an extension's files test `__CUDA_ARCH__`, and none gives a thought to ROCm. Then nobody
/// has meant that macro to be undefined.
pub fn counts_on_cuda_arch(texts: &[Vec<u8>]) -> bool {
    let names_arch = |text: &Vec<u8>| memchr::memmem::find(text, b"__CUDA_ARCH__").is_some();
    let knows_hip =
        |text: &Vec<u8>| signs::HIPS_MACRO.is_match(&without_comments_and_literals(text));
    texts.iter().any(names_arch) && !texts.iter().any(knows_hip)
}

pub fn crosses_lanes(line: &[u8]) -> bool {
    signs::CROSSES_LANES.is_match(line)
}

pub fn assumes_32_lanes(line: &[u8]) -> bool {
    signs::ASSUMES_32.is_match(line)
}

fn cudas_width() -> Width {
    let reason = "the source was written for CUDA".into();
    Width { width: 32, reason }
}

fn stop(at: &Location, doubt: &str) -> Stop {
    Stop {
        at: at.clone(),
        reason: format!("{doubt}. Choose the warp's width with --lanes 32 or --lanes 64"),
    }
}

fn conflict(at: &Location, wide: &Sign) -> Stop {
    let reason = &wide.reason;
    stop(at, &format!("this line counts on 32 lanes, but {reason}"))
}

/// Why the source needs 64 lanes, if it does.
fn sign_of_64(source: &Evidence) -> Result<Option<Sign>, Stop> {
    if source.is_hip_source {
        let as_sign = |at: Location| Sign {
            reason: format!("the source is HIP ({}:{})", at.file, at.line),
            at,
        };
        return Ok(source.uses_lanes.clone().map(as_sign));
    }
    match (&source.wide, &source.wide_mask, &source.assumes_32) {
        (None, Some(mask), Some(narrow)) => Err(conflict(narrow, mask)),
        (wide, mask, _) => Ok(wide.clone().or(mask.clone())),
    }
}

pub fn choose(sources: &[Evidence]) -> Result<Width, Stop> {
    if sources.iter().all(|it| it.uses_lanes.is_none()) {
        return Ok(cudas_width());
    }
    let (mut signs, mut others) = (Vec::new(), Vec::new());
    for source in sources {
        match sign_of_64(source)? {
            Some(sign) => signs.push(sign),
            None => others.push(source),
        }
    }
    // The order of an extension's sources may be the file system's.
    let Some(wide) = signs.into_iter().min_by_key(|it| it.at.clone()) else {
        if let Some(at) = others.iter().filter_map(|it| it.doubtful.as_ref()).min() {
            return Err(stop(at, "this line may be meant for a warp of 64 lanes"));
        }
        return Ok(cudas_width());
    };
    if let Some(at) = others.iter().filter_map(|it| it.unported.as_ref()).min() {
        return Err(conflict(at, &wide));
    }
    let reason = wide.reason;
    Ok(Width { width: 64, reason })
}
