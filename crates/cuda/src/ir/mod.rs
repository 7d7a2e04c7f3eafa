//! The IR stage: passes over the device code, as LLVM's text. It reads that of clang 15 to 20.

mod casts;
mod constants;
mod debug_info;
mod edits;
mod marks;
mod module;
mod places;
mod refusals;
mod shifts;
mod stage;
mod survey;
mod syntax;
mod values;

use edits::Edits;
use module::Module;
use stage::{Input, Output, Pass};
pub use stage::{Options, Rewritten};

/// For the device pass's front end, beside those for line tables. The driver takes them too.
pub const FRONT_END_FLAGS: [&str; 1] = [casts::KEEPS_CONSTANTS];

const BEFORE_OPTIMIZER: &[Pass] = &[
    survey::find_assembly,
    survey::find_lanes,
    survey::find_matrices,
    survey::find_empty_kernels,
    shifts::clamp,
    casts::saturate,
    constants::refuse_poison,
    refusals::keep_apart,
];

const AFTER_OPTIMIZER: &[Pass] = &[refusals::stop_at_calls, casts::leave_to_hardware];

/// For the front end's output, with line tables.
pub fn before_optimizer(module: &str, options: &Options) -> Rewritten {
    run(BEFORE_OPTIMIZER, "before", module, options)
}

/// For the optimizer's output, which then goes to the code generator as it is.
pub fn after_optimizer(module: &str, options: &Options) -> Rewritten {
    run(AFTER_OPTIMIZER, "after", module, options)
}

fn run(passes: &[Pass], stage: &'static str, text: &str, options: &Options) -> Rewritten {
    let module = Module::new(text, options.is_users);
    let input = Input { module, options };
    let mut output = Output {
        edits: Edits::new(text, stage),
        found: Rewritten::default(),
    };
    for pass in passes {
        pass(&input, &mut output);
    }
    let Output { edits, mut found } = output;
    found.text = edits.apply(|name| input.module.index_of(name).is_some());
    if !found.needs_second_look && !options.keeps_debug_info {
        found.text = debug_info::without_line_tables(&found.text);
    }
    // A template's lines come once for each instance.
    put_in_order(&mut found.stops);
    put_in_order(&mut found.matrices);
    put_in_order(&mut found.empty_kernels);
    found
}

fn put_in_order<T: Ord>(list: &mut Vec<T>) {
    list.sort();
    list.dedup();
}
