//! Settles the width of the warp shims for a source, and what to warn of.

use super::Options;
use crate::error::{Error, Result};
use crate::model::{Warning, Width, listed};
use crate::repair::lanes::Evidence;

pub struct Lanes {
    pub evidence: Evidence,
    pub asked: Option<u32>,
    /// Whether a target has 64-lane wavefronts. On the others both widths are the same.
    pub matters: bool,
}

impl Lanes {
    pub fn new(evidence: Evidence, options: &Options) -> Result<Self> {
        let wide = options.targets.iter().map(crate::gpu::has_64_lanes).collect::<Result<Vec<_>>>()?;
        Ok(Self { evidence, asked: options.lanes, matters: wide.contains(&true) })
    }

    pub fn width(&self) -> Result<Width> {
        let Evidence { for_32, for_wavefront } = &self.evidence;
        let (width, reason) = match (self.asked, for_32.first(), for_wavefront.first()) {
            (Some(asked), ..) => (asked, "--lanes says so".into()),
            _ if !self.matters => (32, "the targets' wavefronts have 32 lanes".into()),
            (_, None, None) => (32, "that is CUDA's width, and the source never asks for warpSize".into()),
            (_, Some(place), None) => (32, format!("the source counts on it ({place})")),
            (_, None, Some(place)) => (64, format!("the source follows the wavefront ({place})")),
            (_, Some(_), Some(_)) => {
                let (narrow, wide) = (listed(for_32), listed(for_wavefront));
                return Err(Error::failed(format!(
                    "stopped: the source is written both for 32 lanes and for a whole wavefront of 64, and the wrong \
                     width gives wrong numbers\n  for 32:{narrow}\n  for 64:{wide}"
                ))
                .hint("make those lines agree, or settle it with --lanes 32 or --lanes 64, and check the results on a card."));
            }
        };
        Ok(Width { width, reason })
    }

    /// The lines that disagree with the warp that the code will run on.
    pub fn warning(&self, shimmed: Option<&Width>) -> Option<Warning> {
        let (message, places) = match shimmed.map(|it| it.width) {
            Some(32) => ("these lines see 64 lanes, and the warp shim has 32", &self.evidence.for_wavefront),
            _ => ("these lines assume 32 lanes, and a wavefront has 64", &self.evidence.for_32),
        };
        (self.matters && !places.is_empty()).then(|| Warning {
            kind: "lanes".into(),
            message: format!("{message}; check the results on a card"),
            places: places.clone(),
        })
    }
}
