//! Notes what the user's code asks for. Nothing is changed.

use super::marks;
use super::module::{Function, Module};
use super::stage::Output;

/// The beginnings of the names of what takes values from other lanes, and of what else counts them.
const ACROSS_LANES: [&str; 7] = [
    "@llvm.amdgcn.ballot",
    "@llvm.amdgcn.ds.bpermute",
    "@llvm.amdgcn.ds.permute",
    "@llvm.amdgcn.ds.swizzle",
    "@llvm.amdgcn.icmp",
    "@llvm.amdgcn.mov.dpp",
    "@llvm.amdgcn.update.dpp",
];
const OF_LANES: [&str; 7] = [
    marks::LANES_MEET,
    "@llvm.amdgcn.mbcnt",
    "@llvm.amdgcn.readlane",
    "@llvm.amdgcn.wave.barrier",
    "@__ockl_activelane",
    "@__ockl_lane",
    "@__ockl_wf",
];

pub fn find_assembly<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let users = module
        .functions
        .iter()
        .filter(|it| it.is_users && it.has(" asm "));
    let mut templates = users
        .flat_map(Function::instructions)
        .filter_map(|it| it.assembly());
    output.found.has_assembly = templates.any(|it| !it.trim().is_empty());
}

fn calls_any(module: &Module, function: &Function, beginnings: &[&str]) -> bool {
    let mut names = function.callees.iter().map(|it| module.functions[*it].name);
    names.any(|name| beginnings.iter().any(|it| name.starts_with(it)))
}

/// For a function whose calls are inlined.
pub fn moves_between_lanes(module: &Module, function: &Function) -> bool {
    calls_any(module, function, &ACROSS_LANES)
}

pub fn find_lanes<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let uses_lanes =
        |it: &Function| moves_between_lanes(module, it) || calls_any(module, it, &OF_LANES);
    // The device libraries use lanes within printf and malloc.
    let using = module.reaching(|it| it.subprogram().is_some() && uses_lanes(it));
    output.found.uses_lanes = module.selected(&using).any(|it| it.is_users);
}

pub fn find_matrices<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let multiplying = module.reaching(|it| it.name == marks::USES_MATRICES);
    let is_ours = |name| {
        module
            .index_of(name)
            .is_some_and(|it| !module.functions[it].is_users)
    };
    let users = module.selected(&multiplying).filter(|it| it.is_users);
    for call in users.flat_map(Function::instructions) {
        if module.is_among(call.callee(), &multiplying) && is_ours(call.callee()) {
            output
                .found
                .matrices
                .extend(module.places.users_line(call.location()));
        }
    }
}

pub fn find_kernels<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    for kernel in module
        .functions
        .iter()
        .filter(|it| it.is_users && it.is_kernel())
    {
        let place = module.place_of(kernel);
        output
            .found
            .kernels
            .insert(kernel.name[1..].into(), place.clone());
        // The instructions that copy the parameters have no place.
        let mut written = kernel.instructions().filter(|it| it.location().is_some());
        if written.all(|it| ["ret", "br", "load"].contains(&it.opcode)) {
            output.found.empty_kernels.push(place);
        }
    }
}
