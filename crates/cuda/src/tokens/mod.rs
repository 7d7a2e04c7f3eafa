//! The token stage: what no header can express, on the real preprocessor's output.

mod edits;
mod lexer;
mod literals;
mod messages;
mod pass;
mod ptx;
mod scopes;
mod source;
mod unroll;

use pass::{Input, Output};
pub use pass::{Options, Translation};
pub use unroll::only_drops_hints;

/// Each reads the same tokens, and none sees another's edits.
const PASSES: &[fn(&Input, &mut Output)] = &[ptx::translate, unroll::drop_refused_hints];

/// Each line keeps its number, and what is added needs no macro.
pub fn translate(preprocessed: &[u8], options: &Options) -> Translation {
    let (input, mut output) = (Input::new(preprocessed, options), Output::default());
    for pass in PASSES {
        pass(&input, &mut output);
    }
    Translation {
        text: output.edits.applied(&input.source),
        ..output.translation
    }
}

pub fn may_mend(_messages: &str) -> bool {
    false
}

pub fn only_drops_hints(_messages: &str, _line_of: &dyn Fn(&Location) -> Option<String>) -> bool {
    false
}
