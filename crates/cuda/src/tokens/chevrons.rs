//! The forms of a launch that only nvcc takes.

use super::pass::{Input, Output, Pass};
use super::source::Source;

/// Some editors space a launch as in `kernel << <1, 2 >> > ()`.
pub const JOIN: Pass = Pass {
    mends: &[],
    run: join,
};

/// As in `kernel<<<{2, 3}, {4}>>>()`.
pub const NAME_BRACED_SIZES: Pass = Pass {
    mends: &[],
    run: name_braced_sizes,
};

fn are_three(source: &Source, at: usize, chevron: &str) -> bool {
    (at..at + 3).all(|it| source.is(it, chevron))
}

/// C++ has three in a row only in `operator<< <T>`.
fn opens_launch(source: &Source, at: usize) -> bool {
    are_three(source, at, "<") && !source.follows(at, &["operator"])
}

/// Where the chevrons of each launch open and close.
fn launches<'a>(source: &'a Source) -> impl Iterator<Item = (usize, usize)> + 'a {
    let openings = source.all().filter(|&at| opens_launch(source, at));
    openings.filter_map(|opening| {
        let closing = source
            .outermost(opening + 3..source.all().end)
            .take_while(|&at| {
                !source.is_any(at, &[";", ")", "]", "}"]) && !opens_launch(source, at)
            })
            .find(|&at| are_three(source, at, ">") && source.is(at + 3, "("))?;
        Some((opening, closing))
    })
}

fn join(input: &Input, output: &mut Output) {
    let source = &input.source;
    for (opening, closing) in launches(source) {
        for (at, joined) in [(opening, "<<<"), (closing, " >>>")] {
            if source.bytes(at..at + 3).len() > 3 {
                output.edits.replace(at..at + 3, joined);
            }
        }
    }
}

fn name_braced_sizes(input: &Input, output: &mut Output) {
    let source = &input.source;
    for (opening, closing) in launches(source) {
        let grid = opening + 3;
        let comma = source
            .outermost(grid..closing)
            .find(|&at| source.is(at, ","));
        for size in std::iter::once(grid).chain(comma.map(|at| at + 1)) {
            if source.is(size, "{") {
                output.edits.insert_before(size, " ::dim3");
            }
        }
    }
}
