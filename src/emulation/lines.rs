//! Finds the source line of an instruction in a code object's line tables.

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use object::{Object, ObjectSection};

/// The sandbox's folder that holds a copy of the user's source.
const SOURCE_FOLDER: &str = "/tree/";
const NEARBY_BYTES: u64 = 64;

pub struct Lines<'a>(addr2line::Context<EndianSlice<'a, LittleEndian>>);

impl<'a> Lines<'a> {
    pub fn of(code_object: &'a [u8]) -> Option<Self> {
        let file = object::File::parse(code_object).ok()?;
        let section = |name: &str| {
            file.section_by_name(name)
                .and_then(|it| it.data().ok())
                .unwrap_or_default()
        };
        let dwarf =
            Dwarf::load(|id| Ok::<_, ()>(EndianSlice::new(section(id.name()), LittleEndian)))
                .ok()?;
        addr2line::Context::from_dwarf(dwarf).ok().map(Self)
    }

    /// As `FILE:LINE`: the instruction's own, and then those of the calls that it was inlined into.
    pub fn at(&self, address: u64) -> Vec<String> {
        // An instruction that the compiler has merged from several lines has none, and takes that
        // of one before it.
        let nearby = (address.saturating_sub(NEARBY_BYTES)..=address)
            .rev()
            .step_by(4);
        nearby
            .map(|address| self.exactly_at(address))
            .find(|places| !places.is_empty())
            .unwrap_or_default()
    }

    fn exactly_at(&self, address: u64) -> Vec<String> {
        let Ok(mut frames) = self.0.find_frames(address).skip_all_loads() else {
            return Vec::new();
        };
        let frames = std::iter::from_fn(|| frames.next().ok()?);
        frames
            .filter_map(|frame| {
                frame
                    .location
                    .and_then(|it| Some(format!("{}:{}", it.file?, it.line?)))
            })
            .collect()
    }
}

/// Where a library's function was inlined, it is the line of the user's that called it.
pub fn line_to_show(places: &[String]) -> Option<String> {
    // Under `run -- COMMAND`, a copy of each file lies below this folder, under its whole path.
    // That of a `.cu` file ends in `.cu.hip`.
    let source_copy = format!("/{}", protocol::SOURCE_COPY);
    let own = places.iter().find_map(|place| {
        place
            .split_once(&source_copy)
            .or_else(|| place.split_once(SOURCE_FOLDER))
    });
    own.map(|(_, place)| {
        place
            .replace(".cu.hip:", ".cu:")
            .replace("/./", "/")
            .trim_start_matches("./")
            .into()
    })
    .or(places.last().cloned())
}
