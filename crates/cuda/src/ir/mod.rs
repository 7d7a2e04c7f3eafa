//! The IR stage: passes over the device code, as LLVM's text. It reads that of clang 15 to 20.

mod accesses;
mod casts;
mod checks;
mod constants;
mod debug_info;
mod divergence;
mod edits;
mod flow;
mod graph;
mod hashes;
mod joins;
mod marks;
mod meetings;
mod module;
mod places;
mod printing;
mod refusals;
mod shifts;
mod sides;
mod stage;
mod survey;
mod syntax;
mod threads;
mod values;
mod waits;

use edits::Edits;
use module::Module;
pub use stage::{Options, Rewritten};
use stage::{Output, Pass};

/// For the device pass's front end, beside those for line tables. The driver takes them too.
pub const FRONT_END_FLAGS: [&str; 1] = [casts::KEEPS_CONSTANTS];

const BEFORE_OPTIMIZER: &[Pass] = &[
    survey::find_assembly,
    survey::find_lanes,
    survey::find_matrices,
    survey::find_empty_kernels,
    shifts::clamp,
    casts::saturate,
    hashes::let_wrap,
    printing::count_arguments,
    constants::refuse_poison,
    refusals::keep_apart,
    joins::after_tries,
    joins::before_waits,
    joins::at_atomics,
];

/// These are left out where the user vouches for the synchronization.
const BEFORE_JUDGING: &[Pass] = &[
    marks::set,
    meetings::ask_for_second_look,
    waits::ask_for_second_look,
];
const JUDGING: &[Pass] = &[meetings::judge, waits::judge, marks::remove];

const AFTER_OPTIMIZER: &[Pass] = &[refusals::stop_at_calls, casts::leave_to_hardware];

/// For the front end's output, with line tables.
pub fn before_optimizer(module: &str, options: &Options) -> Rewritten {
    run(
        [BEFORE_OPTIMIZER, BEFORE_JUDGING],
        "before",
        module,
        options,
    )
}

/// For the optimizer's output, which then goes to the code generator as it is.
pub fn after_optimizer(module: &str, options: &Options) -> Rewritten {
    run([AFTER_OPTIMIZER, JUDGING], "after", module, options)
}

fn run(
    [passes, of_sync]: [&[Pass]; 2],
    stage: &'static str,
    text: &str,
    options: &Options,
) -> Rewritten {
    let module = Module::new(text, options.is_users);
    let mut output = Output {
        edits: Edits::new(text, stage),
        found: Rewritten::default(),
    };
    for pass in passes
        .iter()
        .chain(of_sync.iter().filter(|_| !options.trusts_sync))
    {
        pass(&module, &mut output);
    }
    let Output { edits, mut found } = output;
    found.text = edits.apply(|name| module.index_of(name).is_some());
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
