//! Takes the scheduler's functions out of a module, once they are inlined or not needed.

use crate::ir::module::{Function, Module};
use crate::ir::stage::Output;
use crate::ir::syntax::{names, split, value_of};

/// Only a list of what must be kept has held its functions in the module.
pub fn remove_scheduler<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let is_schedulers = |name| {
        let function = module.index_of(name).map(|it| &module.functions[it]);
        function.is_some_and(Function::is_schedulers)
    };
    for function in module.functions.iter().filter(|it| it.is_schedulers()) {
        output.edits.replace(function.text, "");
    }
    for list in &module.lists_of_used {
        let mut words = split(list, b' ').filter(|it| it.starts_with('['));
        let (Some(kind), Some(members)) = (words.next(), words.next()) else {
            continue;
        };
        let members = members.trim_end_matches(',');
        let all = split(members[1..].trim_end_matches(']'), b',');
        let others = all.filter(|it| !names(value_of(it), b'@').any(is_schedulers));
        let others = Vec::from_iter(others);
        if others.is_empty() {
            output.edits.replace(list, "");
        } else {
            let count = kind[1..].split(' ').next().unwrap_or_default();
            output.edits.replace(count, others.len().to_string());
            output
                .edits
                .replace(members, format!("[{}]", others.join(", ")));
        }
    }
}
