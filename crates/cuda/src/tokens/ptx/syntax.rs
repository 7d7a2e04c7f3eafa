//! Reads the text of an `asm` statement as PTX.

use super::refusal::{Refusal, Result, excerpt, refuse};
use super::types::Type;

const MOST_REGISTERS: usize = 1024;

pub enum Item {
    Open,
    Close,
    Label(String),
    Declaration(Type, Vec<String>),
    Instruction(Instruction),
}

pub struct Instruction {
    pub predicate: Option<String>,
    pub opcode: String,
    /// Up to the first dot. A directive has none.
    pub root: String,
    pub types: Vec<Type>,
    /// Each must be taken, or the instruction is refused.
    pub modifiers: Vec<String>,
    pub operands: Vec<String>,
}

impl Instruction {
    pub fn new(opcode: &str) -> Self {
        let mut words = opcode.split('.');
        let root = words.next().unwrap_or_default().to_owned();
        let modifiers = words.clone().filter(|it| Type::named(it).is_none());
        // The block's own shared memory is the default.
        let modifiers = modifiers.map(|it| if it == "shared::cta" { "shared" } else { it });
        Self {
            predicate: None,
            opcode: opcode.to_owned(),
            root,
            types: words.filter_map(Type::named).collect(),
            modifiers: modifiers.map(str::to_owned).collect(),
            operands: Vec::new(),
        }
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|it| it == modifier)
    }

    pub fn take(&mut self, modifier: &str) -> bool {
        let found = self.modifiers.iter().position(|it| it == modifier);
        found.map(|at| self.modifiers.remove(at)).is_some()
    }

    /// The first of these modifiers that it has.
    pub fn take_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|it| self.take(it))
    }

    /// The meaning of the first of these modifiers that it has.
    pub fn take_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table
            .iter()
            .find(|(name, _)| self.take(name))
            .map(|(_, meaning)| *meaning)
    }

    pub fn require(&mut self, modifiers: &[&str]) -> Result<()> {
        if modifiers.iter().all(|it| self.take(it)) {
            Ok(())
        } else {
            Err(self.unknown())
        }
    }

    pub fn types<const COUNT: usize>(&self) -> Result<[Type; COUNT]> {
        self.types[..].try_into().map_err(|_| self.malformed())
    }

    pub fn operands<const COUNT: usize>(&self) -> Result<[String; COUNT]> {
        self.operands
            .clone()
            .try_into()
            .map_err(|_| self.malformed())
    }

    /// The first operands, and the rest.
    pub fn leading<const COUNT: usize>(&self) -> Result<([String; COUNT], Vec<String>)> {
        let (first, rest) = self
            .operands
            .split_first_chunk()
            .ok_or_else(|| self.malformed())?;
        Ok((first.clone(), rest.to_vec()))
    }

    pub fn refusal(&self, why: &str) -> Refusal {
        Refusal(format!("the PTX instruction {} {why}", self.opcode))
    }

    pub fn unknown(&self) -> Refusal {
        self.refusal("has no translation")
    }

    pub fn malformed(&self) -> Refusal {
        self.refusal("does not have the types and operands that are known for it")
    }
}

pub fn is_of_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$%".contains(letter)
}

pub fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|it| !belongs(it)).unwrap_or(text.len()))
}

pub fn uncommented(mut text: &str) -> String {
    let mut bare = String::new();
    while let Some((before, after)) = text.split_once('/') {
        bare += before;
        let (kept, rest) = match after.as_bytes() {
            [b'/', ..] => ('\n', after.split_once('\n').map_or("", |it| it.1)),
            [b'*', ..] => (' ', after[1..].split_once("*/").map_or("", |it| it.1)),
            _ => ('/', after),
        };
        bare.push(kept);
        text = rest;
    }
    bare + text
}

/// The text has no comments.
pub fn parse(text: &str) -> Result<Vec<Item>> {
    let (mut items, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(|it: char| it.is_whitespace() || it == ';');
        if rest.is_empty() {
            return Ok(items);
        }
        let (item, after) = first_item(rest)?;
        items.push(item);
        rest = after;
    }
}

fn first_item(text: &str) -> Result<(Item, &str)> {
    if let Some(rest) = text.strip_prefix('{') {
        return Ok((Item::Open, rest));
    }
    if let Some(rest) = text.strip_prefix('}') {
        return Ok((Item::Close, rest));
    }
    let (name, rest) = split_while(text, is_of_name);
    if let Some(rest) = rest
        .trim_start()
        .strip_prefix(':')
        .filter(|_| !name.is_empty())
    {
        return Ok((Item::Label(name.to_owned()), rest));
    }
    let (statement, rest) = text.split_once(';').ok_or_else(|| unreadable(text))?;
    let item = match statement.strip_prefix(".reg") {
        Some(declared) => declaration(declared)?,
        None => Item::Instruction(instruction(statement).ok_or_else(|| unreadable(statement))?),
    };
    Ok((item, rest))
}

fn unreadable(text: &str) -> Refusal {
    Refusal(format!(
        "this is not PTX that can be read: {}",
        excerpt(text)
    ))
}

fn declaration(text: &str) -> Result<Item> {
    let unknown = || {
        Refusal(format!(
            "PTX's declaration .reg {} has no translation",
            excerpt(text)
        ))
    };
    let typed = text.trim_start().strip_prefix('.').ok_or_else(unknown)?;
    let (type_name, list) = split_while(typed, |it| it.is_ascii_alphanumeric());
    let mut names = Vec::new();
    for declared in list.split(',') {
        let (name, rest) = split_while(declared.trim(), is_of_name);
        if rest.is_empty() {
            names.push(name.to_owned());
            continue;
        }
        // `r<3>` stands for r0, r1 and r2.
        let digits = rest
            .trim_start()
            .strip_prefix('<')
            .and_then(|it| it.strip_suffix('>'));
        let count: usize = digits
            .and_then(|it| it.trim().parse().ok())
            .ok_or_else(unknown)?;
        if count > MOST_REGISTERS {
            return refuse(format!(
                "PTX declares more than {MOST_REGISTERS} registers at once"
            ));
        }
        names.extend((0..count).map(|index| format!("{name}{index}")));
    }
    Ok(Item::Declaration(
        Type::named(type_name).ok_or_else(unknown)?,
        names,
    ))
}

fn instruction(mut text: &str) -> Option<Instruction> {
    let mut predicate = None;
    if let Some(guard) = text.strip_prefix('@') {
        let (negation, guard) = split_while(guard, |it| it == '!' || it.is_whitespace());
        let (name, rest) = split_while(guard, is_of_name);
        (predicate, text) = (
            Some(format!("{}{name}", negation.trim())),
            rest.trim_start(),
        );
    }
    let (opcode, operands) =
        split_while(text, |it| it.is_ascii_alphanumeric() || "_.:".contains(it));
    opcode
        .starts_with(|it: char| it.is_ascii_lowercase() || it == '.')
        .then(|| Instruction {
            predicate,
            operands: split_operands(operands),
            ..Instruction::new(opcode)
        })
}

fn split_operands(text: &str) -> Vec<String> {
    let mut is_inside = false;
    let parts = text.split(|letter| {
        is_inside = matches!(letter, '{' | '[') || is_inside && !matches!(letter, '}' | ']');
        letter == ',' && !is_inside
    });
    parts
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Of a vector, or of a single operand.
pub fn elements_of(operand: &str) -> Vec<&str> {
    operand
        .trim_matches(['{', '}'])
        .split(',')
        .map(str::trim)
        .collect()
}

/// Of `value|predicate`, or of a single result.
pub fn results_of(operand: &str) -> Vec<&str> {
    operand.split('|').map(str::trim).collect()
}
