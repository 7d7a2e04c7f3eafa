//! nvcc takes `kernel << <1, 2 >> > ()`, which is how some editors space a launch.

use super::pass::{Input, Output, Pass};
use super::source::Source;

pub const JOIN: Pass = Pass {
    mends: &[],
    run: join,
};

fn are_three(source: &Source, at: usize, chevron: &str) -> bool {
    (at..at + 3).all(|it| source.is(it, chevron))
}

/// C++ has three in a row only in `operator<< <T>`.
fn opens_launch(source: &Source, at: usize) -> bool {
    are_three(source, at, "<") && !source.follows(at, &["operator"])
}

fn join(input: &Input, output: &mut Output) {
    let source = &input.source;
    for opening in source.all().filter(|&at| opens_launch(source, at)) {
        let closing = source
            .outermost(opening + 3..source.all().end)
            .take_while(|&at| {
                !source.is_any(at, &[";", ")", "]", "}"]) && !opens_launch(source, at)
            })
            .find(|&at| are_three(source, at, ">") && source.is(at + 3, "("));
        let Some(closing) = closing else {
            continue;
        };
        for (at, joined) in [(opening, "<<<"), (closing, " >>>")] {
            if source.bytes(at..at + 3).len() > 3 {
                output.edits.replace(at..at + 3, joined);
            }
        }
    }
}
