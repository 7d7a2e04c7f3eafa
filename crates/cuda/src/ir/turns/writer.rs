//! Writes the text of a kernel's new body, and the calls of the scheduler in it.

use super::pauses::{Pause, Reason};
use crate::ir::module::SCHEDULER;
use crate::ir::syntax::Instruction;

/// The optimizer may neither copy this nor move an access past it. So all lanes come by here.
pub const GATHER: &str = "call void asm sideeffect \"; dcuforge.turns\", \"~{memory}\"()";

pub struct Writer {
    pub text: String,
    named: usize,
    /// A call that is inlined needs one.
    location: String,
}

impl Writer {
    pub fn new(like: &Instruction) -> Self {
        Self {
            text: String::new(),
            named: 0,
            location: like.location_suffix(),
        }
    }

    /// What follows has its place in the source.
    pub fn follow(&mut self, instruction: &Instruction) {
        if instruction.location().is_some() {
            self.location = instruction.location_suffix();
        }
    }

    pub fn line(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
    }

    /// With or without its `%`.
    pub fn label(&mut self, name: &str) {
        self.line(&format!("{}:", name.trim_start_matches('%')));
    }

    pub fn run(&mut self, instruction: impl AsRef<str>) {
        self.text += &format!("  {}{}\n", instruction.as_ref(), self.location);
    }

    pub fn value(&mut self, instruction: String) -> String {
        self.named += 1;
        let name = format!("%turn.{}", self.named);
        self.run(format!("{name} = {instruction}"));
        name
    }

    pub fn jump(&mut self, label: &str) {
        self.run(format!("br label {label}"));
    }

    /// `answer` is a number.
    pub fn branch(&mut self, answer: &str, if_set: &str, otherwise: &str) {
        let is_set = self.value(format!("icmp ne i32 {answer}, 0"));
        self.run(format!("br i1 {is_set}, label {if_set}, label {otherwise}"));
    }

    pub fn gather(&mut self) {
        self.run(format!("{GATHER} convergent nounwind"));
    }

    /// The optimizer puts it into registers.
    pub fn declare(&mut self, kind: &str, variable: &str) {
        self.run(format!("{variable} = alloca {kind}, addrspace(5)"));
    }

    pub fn load(&mut self, kind: &str, variable: &str) -> String {
        self.value(format!("load {kind}, ptr addrspace(5) {variable}"))
    }

    pub fn store(&mut self, kind: &str, value: &str, variable: &str) {
        self.run(format!("store {kind} {value}, ptr addrspace(5) {variable}"));
    }

    fn call(kind: &str, step: &str, arguments: &[&str]) -> String {
        let arguments = String::from_iter(arguments.iter().map(|it| format!(", i32 {it}")));
        format!("call {kind} {SCHEDULER}{step}(ptr %turn.state{arguments}) alwaysinline")
    }

    pub fn tell(&mut self, step: &str, arguments: &[&str]) {
        self.run(Self::call("void", step, arguments));
    }

    pub fn ask(&mut self, step: &str, arguments: &[&str]) -> String {
        self.value(Self::call("i32", step, arguments))
    }

    /// Tells the scheduler what the lane is to wait for. `read` gives the name that a value has.
    pub fn announce(&mut self, pause: &Pause, read: impl Fn(&str) -> String) {
        let place = &pause.place.to_string();
        match pause.reason {
            Reason::Start | Reason::Round | Reason::Join => self.tell("yield", &[place]),
            Reason::Poll => self.tell("poll", &[place]),
            Reason::Barrier => self.tell("barrier", &[place]),
            Reason::Meeting(it) => {
                let (word, address) = it.exchange.map_or(("0", "0"), |it| (it.word, it.address));
                let [kind, mask, word, address] = &[it.kind, it.mask, word, address].map(read);
                self.tell("meet", &[place, kind, mask, word, address]);
            }
        }
    }
}
