//! Translates the PTX of one `asm` statement: its scopes, registers, predicates and jumps.

use std::collections::{BTreeSet, HashSet};

use super::asm::Statement;
use super::carry::uses_carry;
use super::instructions;
use super::operands::bind;
use super::refusal::{Result, refuse};
use super::registers::{Names, Register, Registers};
use super::syntax::{Instruction, Item};
use super::types::{PRED, Type};

const DEEPEST: usize = 64;

/// It takes the statements in their order, since one may use the registers that another declared.
pub struct Translator {
    lanes: u32,
    /// Whether any statement reads the carry flag that another has set.
    has_lasting_carry: bool,
    /// The brace of the function that the scopes belong to.
    function: Option<usize>,
    scopes: Vec<Names>,
    declared_count: usize,
}

#[derive(Default)]
struct Body {
    operands: Names,
    labels: BTreeSet<String>,
    declared: Vec<Register>,
    /// The variables of those whose scope has ended.
    ended: HashSet<String>,
    uses_carry: bool,
    lines: String,
}

/// As a part of a C++ name.
fn spelt(name: &str) -> String {
    name.replace('_', "_u")
        .replace('$', "_d")
        .replace('%', "_p")
}

impl Translator {
    pub fn new(lanes: u32, has_lasting_carry: bool) -> Self {
        Self {
            lanes,
            has_lasting_carry,
            function: None,
            scopes: Vec::new(),
            declared_count: 0,
        }
    }

    /// The declarations of the registers that outlive the statement, even if it is refused.
    /// Then the pieces of C++ that go around its operands' expressions.
    pub fn translated(
        &mut self,
        statement: &Statement,
        items: Vec<Item>,
    ) -> (String, Result<Vec<String>>) {
        if self.function != statement.scope.outermost {
            (self.function, self.scopes) = (statement.scope.outermost, vec![Names::new()]);
        }
        let mut body = Body::default();
        let pieces = self.pieces(statement, items, &mut body);
        (
            body.declarations(|is_alive| is_alive && statement.stands_alone),
            pieces,
        )
    }

    fn pieces(
        &mut self,
        statement: &Statement,
        items: Vec<Item>,
        body: &mut Body,
    ) -> Result<Vec<String>> {
        let mut bound = bind(&statement.operands, may_skip_outputs(&items))?;
        body.operands = bound.registers;
        body.labels
            .extend(items.iter().filter_map(|item| match item {
                Item::Label(name) => Some(spelt(name)),
                _ => None,
            }));
        if items.is_empty() {
            // Such a statement is there to keep the order of memory accesses.
            body.lines += "__asm__ volatile(\"\" ::: \"memory\"); ";
        }
        // Later statements need the scopes as the whole of this one leaves them.
        let outcomes: Vec<_> = items.into_iter().map(|item| self.add(item, body)).collect();
        outcomes.into_iter().collect::<Result<()>>()?;
        let carry = match (body.uses_carry, self.has_lasting_carry) {
            (false, _) => "",
            (true, false) => "bool ptx_carry = false; ",
            (true, true) => "bool& ptx_carry = ptx::lasting_carry(); ",
        };
        let labels: String = body
            .labels
            .iter()
            .map(|it| format!("__label__ ptx_at_{it}; "))
            .collect();
        let declarations = body.declarations(|is_alive| !is_alive || !statement.stands_alone);
        bound.pieces[0].insert_str(0, &format!("do {{ {labels}"));
        bound.pieces[statement.operands.len()] += &format!(
            "namespace ptx = ::dcuforge::ptx; {carry}{declarations}{}{}}} while (0)",
            body.lines, bound.results
        );
        Ok(bound.pieces)
    }

    fn add(&mut self, item: Item, body: &mut Body) -> Result<()> {
        match item {
            Item::Open if self.scopes.len() == DEEPEST => {
                return refuse(format!("PTX has more than {DEEPEST} scopes in one another"));
            }
            Item::Open => self.scopes.push(Names::new()),
            Item::Close if self.scopes.len() == 1 => {}
            Item::Close => {
                let ended = self.scopes.pop().unwrap_or_default();
                body.ended.extend(ended.into_values().map(|it| it.variable));
            }
            Item::Label(name) => body.lines += &format!("ptx_at_{}:; ", spelt(&name)),
            Item::Declaration(kind, names) => self.declare(kind, names, body)?,
            Item::Instruction(instruction) => self.add_instruction(instruction, body)?,
        }
        Ok(())
    }

    fn declare(&mut self, kind: Type, names: Vec<String>, body: &mut Body) -> Result<()> {
        let (storage, innermost) = (kind.storage()?, self.scopes.len() - 1);
        for name in names {
            self.declared_count += 1;
            let variable = format!("__ptx_{}_{}", spelt(&name), self.declared_count);
            body.declared.push(Register {
                variable: variable.clone(),
                storage,
            });
            self.scopes[innermost].insert(name, Register { variable, storage });
        }
        Ok(())
    }

    fn add_instruction(&self, mut instruction: Instruction, body: &mut Body) -> Result<()> {
        let registers = Registers {
            scopes: &self.scopes,
            operands: &body.operands,
            lanes: self.lanes,
        };
        body.uses_carry |= uses_carry(&instruction);
        let line = if matches!(instruction.opcode.as_str(), "bra" | "bra.uni") {
            let [label] = instruction.operands()?.map(|it| spelt(&it));
            if !body.labels.contains(&label) {
                return Err(
                    instruction.refusal("has no translation for a jump out of its statement")
                );
            }
            format!("goto ptx_at_{label};")
        } else {
            instructions::translated(&mut instruction, &registers)?
        };
        body.lines += &match &instruction.predicate {
            Some(predicate) => format!("if ({}) {{ {line} }} ", registers.read(predicate, PRED)?),
            None => line + " ",
        };
        Ok(())
    }
}

impl Body {
    /// Of the registers that `is_wanted` chooses, by whether they are still in scope.
    fn declarations(&self, is_wanted: impl Fn(bool) -> bool) -> String {
        let wanted = self
            .declared
            .iter()
            .filter(|it| is_wanted(!self.ended.contains(&it.variable)));
        wanted
            .map(|it| {
                format!(
                    "__attribute__((unused)) {} {} = 0; ",
                    it.storage, it.variable
                )
            })
            .collect()
    }
}

fn may_skip_outputs(items: &[Item]) -> bool {
    let is_conditional =
        |item: &Item| matches!(item, Item::Instruction(it) if it.predicate.is_some());
    items.is_empty() || items.iter().any(is_conditional)
}
