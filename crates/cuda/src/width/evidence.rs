//! Finds what one source says of the width, by comparing what ROCm compiles of it with what CUDA
//! would.

use super::listing::{Line, Listing, Origin, Spot};
use super::signs::{self, Pattern};
use super::written::{Read, Written};
use crate::Location;
use bstr::ByteSlice;
use includes::{is_hips_header, without_comments_and_literals};
use std::collections::HashSet;
use std::ops::Range;

#[derive(Clone)]
pub struct Sign {
    pub at: Location,
    /// It completes "a warp has 64 lanes, because".
    pub reason: String,
}

#[derive(Clone, Default)]
pub struct Evidence {
    /// Whether nvcc could not compile it.
    pub is_hip_source: bool,
    /// Whether its branches for ROCm may take the members of a pair of halves for HIP 5's integers.
    pub counts_on_hips_half: bool,
    /// The first line that depends on the width.
    pub(super) uses_lanes: Option<Location>,
    /// A width of 64, or what only AMD's wavefronts have.
    pub(super) wide: Option<Sign>,
    /// Newer HIPs demand a mask of 64 bits from any code, so that says less.
    pub(super) wide_mask: Option<Sign>,
    /// A 64 that may or may not be the width.
    pub(super) doubtful: Option<Location>,
    pub(super) assumes_32: Option<Location>,
    /// Shuffles or votes that count on 32 lanes, and that no branch for ROCm has made fit for 64.
    pub(super) unported: Option<Location>,
}

/// The lines that ROCm compiles, as one text, since a statement may span several.
struct Code<'a> {
    text: Vec<u8>,
    lines: Vec<CodeLine<'a>>,
}

struct CodeLine<'a> {
    at: Spot<'a>,
    range: Range<usize>,
    /// Whether CUDA has another line in its place, or none.
    is_rocms: bool,
}

struct Found<'a> {
    at: Spot<'a>,
    is_rocms: bool,
}

fn unspaced(text: &[u8]) -> Vec<u8> {
    let visible = text.iter().filter(|it| !it.is_ascii_whitespace());
    visible.copied().collect()
}

/// The same for a line with a 64 and its twin with a 32.
fn shape(text: &[u8]) -> Vec<u8> {
    unspaced(&signs::OF_EITHER_WIDTH.replace_all(text, b"#"))
}

fn places_and_texts<'a>(listing: &Listing<'a>) -> HashSet<(Spot<'a>, &'a [u8])> {
    listing.code.iter().map(|it| (it.at, it.text)).collect()
}

/// Those of the call whose opening bracket is just before `text`.
fn arguments(text: &[u8]) -> Vec<&[u8]> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, byte) in text.iter().enumerate() {
        match (byte, depth) {
            (b',', 0) => {
                arguments.push(&text[start..at]);
                start = at + 1;
            }
            (b')' | b';', 0) => {
                arguments.push(&text[start..at]);
                break;
            }
            (b'(' | b'[' | b'{', _) => depth += 1,
            (b')' | b']' | b'}', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    arguments
}

impl<'a> Code<'a> {
    fn of(lines: &[Line<'a>], is_rocms: impl Fn(&Line<'a>) -> bool) -> Self {
        let mut code = Self {
            text: Vec::new(),
            lines: Vec::new(),
        };
        for line in lines {
            let start = code.text.len();
            code.text.extend(without_comments_and_literals(line.text));
            code.text.push(b'\n');
            code.lines.push(CodeLine {
                at: line.at,
                range: start..code.text.len(),
                is_rocms: is_rocms(line),
            });
        }
        code
    }

    fn found_at(&self, range: Range<usize>) -> Found<'a> {
        let first = self.lines.partition_point(|it| it.range.end <= range.start);
        let after = self.lines[first..].iter();
        let mut spanned = after.take_while(|it| it.range.start < range.end);
        Found {
            at: self.lines[first].at,
            is_rocms: spanned.any(|it| it.is_rocms),
        }
    }

    fn find(&self, pattern: &'static Pattern) -> impl Iterator<Item = Found<'a>> {
        let matches = pattern.find_iter(&self.text);
        matches.map(|it| self.found_at(it.range()))
    }

    fn first(&self, pattern: &'static Pattern) -> Option<Spot<'a>> {
        self.find(pattern).next().map(|it| it.at)
    }

    fn first_of_rocms(&self, pattern: &'static Pattern) -> Option<Spot<'a>> {
        self.find(pattern).find(|it| it.is_rocms).map(|it| it.at)
    }

    /// The constants that have that value, and whose names say that they are a warp's width.
    fn named_widths(&self, width: &[u8]) -> Vec<Found<'a>> {
        let constants = signs::CONSTANT.captures_iter(&self.text);
        let widths = constants.filter(|it| &it[2] == width && signs::names_width(&it[1]));
        widths
            .map(|it| self.found_at(it.get_match().range()))
            .collect()
    }

    /// A vote, or a shuffle by a lane's number with no width of its own. Under 64 lanes these mix
    /// two of CUDA's warps, while a shuffle by a distance still reaches the same thread.
    fn across_whole_warp(&self) -> Option<Spot<'a>> {
        let mut shuffles = signs::SHUFFLE_BY_NUMBER.captures_iter(&self.text);
        let shuffle = shuffles.find(|call| {
            let place_of_width = 2 + usize::from(call.get(1).is_some());
            let arguments = arguments(&self.text[call.get_match().end()..]);
            let width = arguments.get(place_of_width);
            width.is_none_or(|it| signs::READS_WIDTH.is_match(it))
        });
        let shuffle = shuffle.map(|call| self.found_at(call.get_match().range()).at);
        shuffle.or_else(|| self.first(&signs::VOTE))
    }

    fn built_in_across_lanes(&self) -> Option<Spot<'a>> {
        let mut built_ins = signs::AMDS_BUILT_IN.find_iter(&self.text);
        let found = built_ins.find(|it| !signs::WITHIN_ONE_LANE.is_match(it.as_bytes()))?;
        Some(self.found_at(found.range()).at)
    }
}

struct Examination<'a> {
    rocm: &'a Listing<'a>,
    cuda: &'a Listing<'a>,
    written: &'a Written<'a>,
    code: Code<'a>,
    read: Read<'a>,
}

impl<'a> Examination<'a> {
    fn location(&self, at: Spot) -> Location {
        self.written.location(at, self.read)
    }

    fn sign(&self, at: Spot, what: &str) -> Sign {
        let at = self.location(at);
        let reason = format!("{what} ({}:{})", at.file, at.line);
        Sign { at, reason }
    }

    fn width_in_macro(&self) -> Option<Sign> {
        let used = self.written.used_macros.iter();
        used.filter(|(name, _)| signs::names_width(name))
            .find_map(|(name, used_at)| {
                let definition = self.rocm.macros[name]
                    .iter()
                    .find(|it| self.rocm.is_64(it))?;
                let name = name.to_str_lossy();
                Some(match definition.origin {
                    Origin::Flag => self.sign(*used_at, &format!("the build sets {name} to 64")),
                    Origin::Compiler => self.sign(*used_at, &format!("the source reads {name}")),
                    Origin::File(at) => self.sign(at, &format!("the source sets {name} to 64")),
                })
            })
    }

    /// A source that has both widths for CUDA too may choose between them in C++.
    fn width_in_constant(&self) -> Option<Spot<'a>> {
        let has_both = !self.code.named_widths(b"32").is_empty();
        let mut widths = self.code.named_widths(b"64").into_iter();
        widths.find(|it| it.is_rocms || !has_both).map(|it| it.at)
    }

    fn wide(&self) -> Option<Sign> {
        let code = &self.code;
        let counts_on_64 = || {
            let at = self.width_in_constant();
            let at = at.or_else(|| code.first(&signs::SHUFFLE_OVER_64));
            let at = at.or_else(|| code.first_of_rocms(&signs::STEP_OF_32));
            let at = at.or_else(|| code.first_of_rocms(&signs::LANE_OF_64))?;
            Some(self.sign(at, "the source counts on that for ROCm"))
        };
        let has_built_in = || {
            let at = code.built_in_across_lanes()?;
            Some(self.sign(at, "the source calls a built-in of AMD's"))
        };
        self.width_in_macro()
            .or_else(counts_on_64)
            .or_else(has_built_in)
    }

    /// A line that has a 64 for ROCm where it has a 32 for CUDA.
    fn doubled(&self) -> Option<Spot<'a>> {
        let of_rocm = places_and_texts(self.rocm);
        let of_cuda = self.cuda.code.iter();
        let only_cudas: Vec<_> = of_cuda
            .filter(|it| !of_rocm.contains(&(it.at, it.text)))
            .collect();
        let texts: HashSet<_> = only_cudas.iter().map(|it| unspaced(it.text)).collect();
        let shapes: HashSet<_> = only_cudas.iter().map(|it| shape(it.text)).collect();
        let is_doubled = |(line, in_code): &(&Line, &CodeLine)| {
            in_code.is_rocms
                && signs::OF_64_LANES.is_match(&self.code.text[in_code.range.clone()])
                && shapes.contains(&shape(line.text))
                && !texts.contains(&unspaced(line.text))
                && !signs::OTHER_SIZE.is_match(self.written.line(line.at))
        };
        let mut lines = self.rocm.code.iter().zip(&self.code.lines);
        lines.find(is_doubled).map(|(line, _)| line.at)
    }

    fn doubtful(&self) -> Option<Spot<'a>> {
        let code = &self.code;
        let named = code.named_widths(b"64").first().map(|it| it.at);
        named
            .or_else(|| code.first(&signs::STEP_OF_32))
            .or_else(|| code.first(&signs::MASK_OF_64))
            .or_else(|| self.doubled())
    }

    fn unported(&self) -> Option<Spot<'a>> {
        let code = &self.code;
        // A branch for ROCm may only have dropped the `_sync`.
        let crossing = match code.first_of_rocms(&signs::CROSSES_LANES) {
            Some(_) => code.across_whole_warp()?,
            None => code.first(&signs::CROSSES_LANES)?,
        };
        let has_fixed_width = code.first(&signs::READS_WIDTH).is_none();
        code.first(&signs::ASSUMES_32)
            .or(has_fixed_width.then_some(crossing))
    }

    fn counts_on_hips_half(&self) -> bool {
        let of_cuda: HashSet<_> = self.cuda.code.iter().map(|it| it.at).collect();
        let mut of_rocm = self.rocm.code.iter().filter(|it| !of_cuda.contains(&it.at));
        let mut headers = self.rocm.includes.iter();
        headers.any(|it| it.text == b"hip/hip_fp16.h")
            || of_rocm.any(|it| signs::PAIR_OF_HALVES.is_match(it.text))
    }

    /// Inline PTX is in literals, and a width's name may be gone with its macro.
    fn uses_lanes(&self) -> Option<Spot<'a>> {
        let uses = |line: &&Line| {
            signs::USES_LANES.is_match(line.text)
                || signs::USES_LANES.is_match(self.written.line(line.at))
        };
        self.rocm.code.iter().find(uses).map(|it| it.at)
    }
}

/// Whether the line names a macro that a flag sets to 64. Both sides get such a flag, since no one
/// can tell which branch of the build script passed it.
fn uses_flag_of_64(line: &[u8], listing: &Listing) -> bool {
    let names = signs::NAME.find_iter(line).map(|it| it.as_bytes());
    let macros = names.filter_map(|it| listing.macros.get_key_value(it));
    let definitions = macros.filter(|(name, _)| !signs::OTHER_SIZE.is_match(name));
    definitions
        .flat_map(|(_, all)| all)
        .any(|it| matches!(it.origin, Origin::Flag) && listing.is_64(it))
}

impl Evidence {
    /// Takes what clang prints for the source under `-E -dD -dI`, with ROCm's macros and with
    /// CUDA's.
    pub fn of(for_rocm: &[u8], for_cuda: &[u8], read: Read) -> Self {
        let (rocm, cuda) = (&Listing::of(for_rocm), &Listing::of(for_cuda));
        let (written, of_cuda) = (&Written::of(rocm, read), places_and_texts(cuda));
        let code = Code::of(&rocm.code, |line| {
            !of_cuda.contains(&(line.at, line.text)) || uses_flag_of_64(written.line(line.at), rocm)
        });
        let source = Examination {
            rocm,
            cuda,
            written,
            code,
            read,
        };
        let located = |at: Option<Spot>| at.map(|at| source.location(at));
        let mask = source.code.first_of_rocms(&signs::MASK_OF_64);
        let reads_hip = |listing: &Listing| {
            let mut headers = listing.includes.iter();
            headers.any(|it| is_hips_header(it.text))
        };
        Self {
            is_hip_source: reads_hip(cuda) && reads_hip(rocm),
            counts_on_hips_half: source.counts_on_hips_half(),
            uses_lanes: located(source.uses_lanes()),
            wide: source.wide(),
            wide_mask: mask.map(|at| source.sign(at, "the source has masks of 64 bits for ROCm")),
            doubtful: located(source.doubtful()),
            assumes_32: located(source.code.first(&signs::ASSUMES_32)),
            unported: located(source.unported()),
        }
    }
}
