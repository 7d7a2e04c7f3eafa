//! Settles the width of the warp shims for HIP source, and sums up what the compiles made of warps.

use crate::compile::Ported;
use crate::error::{Error, Result};
use crate::model::{Place, Warning, Width, listed};
use crate::pipeline::options::Options;
use crate::repair::lanes::Evidence;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub struct Account {
    pub lanes: Option<Width>,
    /// The statements of inline PTX that were translated.
    pub ptx: Vec<Place>,
    pub warnings: Vec<Warning>,
}

pub struct Lanes {
    pub evidence: Evidence,
    pub asked: Option<u32>,
    /// Whether a target has 64-lane wavefronts. On the others both widths are the same.
    pub matters: bool,
}

impl Lanes {
    pub fn new(evidence: Evidence, options: &Options) -> Result<Self> {
        let wide = options
            .targets
            .iter()
            .map(crate::gpu::has_64_lanes)
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            evidence,
            asked: options.lanes,
            matters: wide.contains(&true),
        })
    }

    pub fn width(&self) -> Result<Width> {
        let Evidence {
            for_32,
            for_wavefront,
        } = &self.evidence;
        let (width, reason) = match (self.asked, for_32.first(), for_wavefront.first()) {
            (Some(asked), ..) => (asked, "--lanes says so".into()),
            _ if !self.matters => (32, "the targets' wavefronts have 32 lanes".into()),
            (_, None, None) => (
                32,
                "that is CUDA's width, and the source never asks for warpSize".into(),
            ),
            (_, Some(place), None) => (32, format!("the source counts on it ({place})")),
            (_, None, Some(place)) => (64, format!("the source follows the wavefront ({place})")),
            (_, Some(_), Some(_)) => {
                let narrow = listed(for_32);
                let wide = listed(for_wavefront);
                return Err(Error::failed(format!(
                    "stopped: the source is written both for 32 lanes and for a whole wavefront \
                     of 64, and the wrong width gives wrong numbers\n  for 32:{narrow}\n  for \
                     64:{wide}"
                ))
                .hint(
                    "make those lines agree, or settle it with --lanes 32 or --lanes 64, and \
                     check the results on a card.",
                ));
            }
        };
        Ok(Width { width, reason })
    }

    /// `is_shimmed` tells whether a warp shim is in force. Of several widths, the report has the
    /// shim's, or else 32.
    pub fn account(&self, is_shimmed: bool, ported: &[Ported]) -> Result<Account> {
        let shimmed = is_shimmed.then(|| self.width()).transpose()?;
        let of_layer = ported
            .iter()
            .filter_map(|it| it.lanes.as_ref())
            .min_by_key(|it| (it.width, &it.reason));
        let places = |of: fn(&Ported) -> &Vec<Place>| {
            let each_once: BTreeMap<_, _> = ported
                .iter()
                .flat_map(of)
                .map(|it| ((&it.file, it.line), it))
                .collect();
            each_once.into_values().cloned().collect::<Vec<_>>()
        };
        let matrices = Warning {
            kind: "tensor-cores".into(),
            message: "these matrix products are right, but run on ordinary arithmetic, without a \
                 tensor core's speed"
                .into(),
            places: places(|it| &it.matrices),
        };
        let warnings = [self.disagreeing(shimmed.as_ref(), ported), matrices];
        Ok(Account {
            lanes: shimmed.or(of_layer.cloned()),
            ptx: places(|it| &it.ptx),
            warnings: warnings
                .into_iter()
                .filter(|it| !it.places.is_empty())
                .collect(),
        })
    }

    /// The lines that disagree with the warp that the code will run on.
    fn disagreeing(&self, shimmed: Option<&Width>, ported: &[Ported]) -> Warning {
        let (message, places) = match shimmed.map(|it| it.width) {
            Some(32) => (
                "these lines see 64 lanes, and the warp shim has 32",
                &self.evidence.for_wavefront,
            ),
            _ => (
                "these lines assume 32 lanes, and a wavefront has 64",
                &self.evidence.for_32,
            ),
        };
        // The scan names a file from the source's root, and a compile from its own folder.
        let with_32 = ported
            .iter()
            .filter(|it| it.lanes.as_ref().is_some_and(|lanes| lanes.width == 32));
        let settled: BTreeSet<_> = with_32
            .flat_map(|it| &it.files)
            .map(|file| Path::new(file).file_name())
            .collect();
        let is_open =
            |place: &&Place| self.matters && !settled.contains(&Path::new(&place.file).file_name());
        Warning {
            kind: "lanes".into(),
            message: format!("{message}; check the results on a card"),
            places: places.iter().filter(is_open).cloned().collect(),
        }
    }
}
