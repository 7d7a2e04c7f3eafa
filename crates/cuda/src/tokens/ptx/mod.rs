//! Translates inline PTX to C++, as the PTX ISA defines it. What it does not know, it refuses.
//!
//! The C++ calls the headers in cuda-layer/include/dcuforge/cuda/ptx/.

mod asm;
mod barriers;
mod body;
mod carry;
mod comparisons;
mod conversions;
mod instructions;
mod matrices;
mod memory;
mod operands;
mod refusal;
mod registers;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod types;
mod video;
mod warps;

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::literals::quoted;
use super::pass::{Input, Output, Pass};
use super::source::{Source, Span};
use crate::LEAD;
use asm::{Language, Statement};
use body::Translator;
use refusal::{Refusal, Result};
use syntax::Item;

pub const TRANSLATE: Pass = Pass {
    mends: &[" in asm", "inline asm", "for constraint"],
    run: translate,
};

fn translate(input: &Input, output: &mut Output) {
    let source = &input.source;
    let is_wanted = |it: &Statement| match it.language() {
        Language::Ptx => input.options.is_for_device || input.has_error_in(it.span.clone()),
        Language::Unknown => input.options.is_for_device && it.scope.is_for_device,
        Language::Native => false,
    };
    let statements: Vec<_> = asm::statements(source).filter(is_wanted).collect();
    let parsed: Vec<Result<Vec<Item>>> = statements.iter().map(Statement::items).collect();
    let has_lasting_carry = parsed
        .iter()
        .flatten()
        .any(|items| carry::is_read_before_set(items));
    let mut translator = Translator::new(input.options.lanes, has_lasting_carry);
    for (statement, items) in statements.iter().zip(parsed) {
        let (lasting, pieces) = match items {
            Ok(items) => translator.translated(statement, items),
            Err(refusal) => (String::new(), Err(refusal)),
        };
        match pieces {
            Ok(mut pieces) => {
                pieces[0].insert_str(0, &lasting);
                record(source, statement, &pieces, output);
                for (span, piece) in around_operands(statement).zip(pieces) {
                    output.edits.replace(span, piece);
                }
            }
            Err(refusal) => output
                .edits
                .replace(statement.span.clone(), lasting + &stop(&refusal)),
        }
    }
}

/// The operands' expressions stay where they are, so that other passes can mend them.
fn around_operands(statement: &Statement) -> impl Iterator<Item = Span> {
    let expressions = || statement.operands.iter().map(|it| &it.expression);
    let starts = [statement.span.start]
        .into_iter()
        .chain(expressions().map(|it| it.end));
    let ends = expressions().map(|it| it.start).chain([statement.span.end]);
    starts.zip(ends).map(|(start, end)| start..end)
}

/// It stops the build only if it reaches the GPU's object: an unused function may hold anything.
fn stop(Refusal(reason): &Refusal) -> String {
    let mut hasher = DefaultHasher::new();
    reason.hash(&mut hasher);
    let name = format!("dcuforge_stop_{:x}", hasher.finish());
    let message = quoted(&format!("{LEAD}{reason}"));
    format!(
        "do {{ extern __attribute__((host, device, error({message}))) void {name}(); \
         {name}(); }} while (0)"
    )
}

fn record(source: &Source, statement: &Statement, pieces: &[String], output: &mut Output) {
    // Statements may nest, so the whole of each expression would be too much.
    const SHOWN_TOKENS: usize = 40;
    let shown = |span: &Span| match span.len() {
        ..=SHOWN_TOKENS => source.spelling(span.clone()),
        _ => "...".to_owned(),
    };
    let (mut before, mut after) = (String::new(), String::new());
    for (index, (span, piece)) in around_operands(statement).zip(pieces).enumerate() {
        let expression = statement
            .operands
            .get(index)
            .map(|it| shown(&it.expression));
        let expression = expression.unwrap_or_default();
        before += &(source.spelling(span) + &expression);
        after += &(piece.clone() + &expression);
    }
    let (at, translation) = (
        source.location(statement.span.start),
        &mut output.translation,
    );
    let (file, line) = (&at.file, at.line);
    if translation.ptx.last().is_none_or(|last| last.file != *file) {
        _ = writeln!(translation.diff, "--- {file}\n+++ {file}");
    }
    _ = writeln!(
        translation.diff,
        "@@ -{line} +{line} @@\n-{before}\n+{after}"
    );
    translation.ptx.push(at);
}
