//! Says which shared variables a pointer may point into, in the front end's output.
//!
//! Pointers flow along the edges of one graph for the module, in no order and with no context.

use std::collections::HashMap;

use crate::ir::accesses::Access;
use crate::ir::graph::{Nodes, spread};
use crate::ir::module::Module;
use crate::ir::syntax::{Instruction, names, value_of};
use crate::ir::values::Values;

/// A bit for each variable. In a large module, several have the same.
pub type Variables = u64;

/// Stands for all that is accessed as volatile.
pub const VOLATILE: Variables = 1;
/// All `extern __shared__` arrays begin at the same address.
const DYNAMIC: Variables = 2;
const SHARED: Variables = !VOLATILE;

/// What can hold a pointer. The numbers are those of functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'a> {
    Value(usize, &'a str),
    Result(usize),
    Local(usize, &'a str),
    /// In all objects of a type.
    Member(&'a str, &'a str),
    /// Any other place, and the integers.
    Memory,
}

#[derive(Default)]
pub struct Pointers<'a> {
    variables: HashMap<&'a str, Variables>,
    /// Those whose address is in a constant, which may be copied to any member.
    in_constants: Variables,
    nodes: HashMap<Holder<'a>, usize>,
    edges: Vec<Vec<usize>>,
    targets: Vec<Variables>,
}

impl<'a> Pointers<'a> {
    pub fn new(module: &Module<'a>, functions: &Nodes) -> Self {
        let mut pointers = Self::default();
        pointers.number_variables(&module.variables);
        for &at in functions {
            let values = Values::new(module.functions[at].instructions());
            for instruction in module.functions[at].instructions() {
                pointers.follow(module, at, &values, &instruction);
                pointers.find_escapes(at, &values, &instruction);
            }
        }
        spread(&mut pointers.targets, &pointers.edges);
        pointers
    }

    pub fn targets(&self, function: usize, pointer: &'a str) -> Variables {
        let node = self.nodes.get(&Holder::Value(function, pointer));
        node.map_or_else(|| self.named_in(pointer), |it| self.targets[*it])
    }

    fn number_variables(&mut self, lines: &[&'a str]) {
        let (shared, others): (Vec<&str>, Vec<&str>) = lines
            .iter()
            .partition(|it| it.contains(" addrspace(3) global "));
        let bits = (DYNAMIC.ilog2() + 1..Variables::BITS).cycle();
        for (line, bit) in shared.into_iter().zip(bits) {
            let is_dynamic = line.contains(" = external ");
            let variable = if is_dynamic { DYNAMIC } else { 1 << bit };
            self.variables
                .extend(names(line, b'@').next().map(|it| (it, variable)));
        }
        self.in_constants = others.iter().fold(0, |all, it| all | self.named_in(it));
    }

    fn named_in(&self, constant: &str) -> Variables {
        let variables = names(constant, b'@').filter_map(|it| self.variables.get(it));
        variables.fold(0, |all, it| all | it)
    }

    fn follow(
        &mut self,
        module: &Module<'a>,
        function: usize,
        values: &Values<'a>,
        instruction: &Instruction<'a>,
    ) {
        let result = Holder::Value(function, instruction.result.unwrap_or_default());
        let place = || place_at(function, values, instruction.value(1)).unwrap_or(Holder::Memory);
        let source = || instruction.cast().map_or("", |it| value_of(it.0));
        match instruction.opcode {
            "getelementptr" => self.assign(function, instruction.value(1), result),
            "addrspacecast" => self.assign(function, source(), result),
            "ptrtoint" => self.assign(function, source(), Holder::Memory),
            "inttoptr" if instruction.rest.contains(" addrspace(3)") => self.add(SHARED, result),
            "inttoptr" => self.connect(Holder::Memory, result),
            "call" => self.call(module, function, instruction),
            "phi" => {
                for (value, _) in instruction.incoming() {
                    self.assign(function, value, result);
                }
            }
            "select" => {
                self.assign(function, instruction.value(1), result);
                self.assign(function, instruction.value(2), result);
            }
            "ret" => self.assign(function, instruction.value(0), Holder::Result(function)),
            "store" if moves_pointer(instruction) => {
                self.assign(function, instruction.value(0), place());
            }
            "load" if moves_pointer(instruction) => {
                self.connect(place(), result);
                if !matches!(place(), Holder::Local(..)) {
                    self.add(self.in_constants, result);
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, module: &Module<'a>, caller: usize, call: &Instruction<'a>) {
        let Some(callee) = module.index_of(call.callee()) else {
            return;
        };
        let parameters = module.functions[callee].parameters();
        for (argument, parameter) in call.arguments().zip(parameters) {
            if argument.starts_with("ptr ") {
                let parameter = Holder::Value(callee, value_of(parameter));
                self.assign(caller, value_of(argument), parameter);
            }
        }
        if let Some(result) = call.result {
            self.connect(Holder::Result(callee), Holder::Value(caller, result));
        }
    }

    /// A place whose address is passed on can be reached by any pointer.
    fn find_escapes(&mut self, function: usize, values: &Values<'a>, user: &Instruction<'a>) {
        if user.opcode == "addrspacecast" || user.rest.contains("@llvm.lifetime.") {
            return;
        }
        let address = Access::of(user).map(|it| it.address);
        for value in user.locals().filter(|it| Some(*it) != address) {
            if let Some(place) = place_at(function, values, value) {
                self.connect(place, Holder::Memory);
                self.connect(Holder::Memory, place);
            }
        }
    }

    fn assign(&mut self, function: usize, value: &'a str, to: Holder<'a>) {
        match value.starts_with('%') {
            true => self.connect(Holder::Value(function, value), to),
            false => self.add(self.named_in(value), to),
        }
    }

    fn add(&mut self, variables: Variables, to: Holder<'a>) {
        let to = self.node(to);
        self.targets[to] |= variables;
    }

    fn connect(&mut self, from: Holder<'a>, to: Holder<'a>) {
        let (from, to) = (self.node(from), self.node(to));
        self.edges[from].push(to);
    }

    fn node(&mut self, holder: Holder<'a>) -> usize {
        *self.nodes.entry(holder).or_insert_with(|| {
            self.edges.push(Vec::new());
            self.targets.push(0);
            self.edges.len() - 1
        })
    }
}

/// Of a load or a store.
fn moves_pointer(access: &Instruction) -> bool {
    let mut words = access.rest.split([' ', ',']);
    words.find(|it| !["volatile", "atomic"].contains(it)) == Some("ptr")
}

/// The variable or the member that has this address.
fn place_at<'a>(function: usize, values: &Values<'a>, address: &'a str) -> Option<Holder<'a>> {
    let mut definition = values.get(address)?;
    if definition.opcode == "addrspacecast" {
        definition = values.get(value_of(definition.cast()?.0))?;
    }
    match definition.opcode {
        "alloca" if definition.rest.starts_with("ptr") => {
            Some(Holder::Local(function, definition.result?))
        }
        "getelementptr" => {
            let of_type = Some(definition.value(0)).filter(|it| it.starts_with('%'))?;
            Some(Holder::Member(of_type, definition.operands().nth(3)?))
        }
        _ => None,
    }
}
