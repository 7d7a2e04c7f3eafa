//! Gives the warp shims their width, and sums up what the compiles made of warps.

use crate::compile::{Call, Ported};
use crate::error::{Error, Result};
use crate::model::{Place, Warning, Width, listed};
use crate::pipeline::options::Options;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub struct Account {
    pub lanes: Option<Width>,
    /// The statements of inline PTX that were translated.
    pub ptx: Vec<Place>,
    pub warnings: Vec<Warning>,
}

pub struct Lanes {
    /// In source that knows HIP.
    assuming_32: Vec<Place>,
    asked: Option<u32>,
    /// Whether a target has 64-lane wavefronts. On the others both widths are the same.
    matters: bool,
}

impl Lanes {
    pub fn new(assuming_32: Vec<Place>, options: &Options) -> Result<Self> {
        let wide = options
            .targets
            .iter()
            .map(crate::gpu::has_64_lanes)
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            assuming_32,
            asked: options.lanes,
            matters: wide.contains(&true),
        })
    }

    /// Of the warp shims. Only source that has the whole wavefront needs one: under 32 lanes the
    /// CUDA layer has those functions.
    pub fn width(&self) -> Result<Width> {
        let (width, reason) = match self.asked {
            Some(asked) => (asked, "--lanes says so"),
            None if !self.matters => (32, "the targets' wavefronts have 32 lanes"),
            None if self.assuming_32.is_empty() => (64, "the source is HIP"),
            None => {
                return Err(Error::failed(format!(
                    "stopped: the source is written for HIP, whose warp has 64 lanes, but it \
                     calls CUDA's warp functions, and these lines assume 32{}",
                    listed(&self.assuming_32)
                ))
                .hint(
                    "the wrong width gives wrong numbers. Settle it with --lanes 32 or \
                     --lanes 64, and check the results on a card.",
                ));
            }
        };
        let reason = reason.into();
        Ok(Width { width, reason })
    }

    /// `is_shimmed` tells whether a warp shim is in force. Of several widths, the report has the
    /// shim's, or else 32.
    pub fn account(&self, is_shimmed: bool, calls: &[Call]) -> Result<Account> {
        let ported = || calls.iter().flat_map(|call| &call.ported);
        let shimmed = is_shimmed.then(|| self.width()).transpose()?;
        let of_layer = ported()
            .filter_map(|it| it.lanes.as_ref())
            .filter(|it| shimmed.as_ref().is_none_or(|shim| shim.width == it.width))
            .min_by_key(|it| (it.width, &it.reason));
        let places = |of: fn(&Ported) -> &Vec<Place>| {
            let each_once: BTreeMap<_, _> = ported()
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
        let turns = Warning {
            kind: "turns".into(),
            message: "once their threads wait for each other, the lanes of these kernels take \
                 turns. A pause then costs a few hundred instructions, and a kept value a register"
                .into(),
            places: places(|it| &it.turn_takers),
        };
        let warnings = [self.disagreeing(calls), matrices, turns];
        Ok(Account {
            lanes: of_layer.cloned().or(shimmed),
            ptx: places(|it| &it.ptx),
            warnings: warnings
                .into_iter()
                .filter(|it| !it.places.is_empty())
                .collect(),
        })
    }

    /// The lines that assume 32 lanes, and may run on 64.
    fn disagreeing(&self, calls: &[Call]) -> Warning {
        let is_wide = |it: &Ported| it.lanes.as_ref().is_some_and(|lanes| lanes.width == 64);
        let compiles = calls.iter().filter(|it| it.is_hip && it.source.is_some());
        let (wide, narrow): (Vec<_>, Vec<_>) =
            compiles.partition(|call| call.ported.is_empty() || call.ported.iter().any(is_wide));
        // The scan names a file from the source's root, and a compile from its own folder.
        let narrow = narrow.into_iter().flat_map(|call| &call.ported);
        let settled: BTreeSet<_> = narrow
            .flat_map(|it| &it.files)
            .map(|file| Path::new(file).file_name())
            .collect();
        let may_run_on_64 = |place: &&Place| {
            let name = Path::new(&place.file).file_name();
            self.matters && !wide.is_empty() && !settled.contains(&name)
        };
        let places = self.assuming_32.iter().filter(may_run_on_64);
        Warning {
            kind: "lanes".into(),
            message: "these lines assume 32 lanes, and a wavefront has 64; check the results on \
                      a card"
                .into(),
            places: places.cloned().collect(),
        }
    }
}
