//! The replacement of `re.sub` and `Match.expand`.

use super::parse::{Cursor, Numeric, control_character, error_at};
use super::syntax::{Kind, Parsed};
use anyhow::{Context, Result};
use fancy_regex::Captures;

pub struct Template {
    pieces: Vec<Piece>,
    kind: Kind,
}

enum Piece {
    Literal(char),
    Group(usize),
}

impl Template {
    pub fn new(source: &str, pattern: &Parsed) -> Result<Self> {
        let mut cursor = Cursor::new(source, pattern.kind);
        let mut pieces = Vec::new();
        while let Some(character) = cursor.take() {
            if character != '\\' {
                pieces.push(Piece::Literal(character));
                continue;
            }
            let start = cursor.position - 1;
            let letter = cursor.escaped(start)?;
            if letter.is_ascii_alphanumeric() || letter == '\\' {
                pieces.push(escape(&mut cursor, start, letter, pattern)?);
            } else {
                // An escape that means nothing keeps its backslash.
                pieces.extend([Piece::Literal('\\'), Piece::Literal(letter)]);
            }
        }
        Ok(Self {
            pieces,
            kind: pattern.kind,
        })
    }

    /// A group that took no part in the match gives nothing.
    pub fn expand(&self, captures: &Captures<[u8]>, expanded: &mut Vec<u8>) {
        for piece in &self.pieces {
            match piece {
                Piece::Literal(character) => self.kind.encode(*character, expanded),
                Piece::Group(group) => {
                    if let Some(found) = captures.get(*group) {
                        expanded.extend_from_slice(&captures.input_as_bytes()[found.range()]);
                    }
                }
            }
        }
    }
}

fn escape(cursor: &mut Cursor, start: usize, letter: char, pattern: &Parsed) -> Result<Piece> {
    let (group, position) = match letter {
        '\\' => return Ok(Piece::Literal('\\')),
        'g' => (named_group(cursor, pattern)?, start + 3),
        '0'..='9' => match cursor.numeric_escape(start)? {
            Numeric::Character(character) => return Ok(Piece::Literal(character)),
            Numeric::Group(group) => (group, start + 1),
        },
        _ => {
            return control_character(letter)
                .map(Piece::Literal)
                .ok_or_else(|| error_at(start, format!(r"bad escape \{letter}")));
        }
    };
    if group > pattern.group_count {
        let message = format!("invalid group reference {group}");
        return Err(error_at(position, message));
    }
    Ok(Piece::Group(group))
}

/// What follows `\g`.
fn named_group(cursor: &mut Cursor, pattern: &Parsed) -> Result<usize> {
    if !cursor.skip('<') {
        return Err(error_at(cursor.position, "missing <"));
    }
    let name = cursor.group_name('>')?;
    let by_name = pattern.group_names.get(&name).copied();
    by_name
        .or_else(|| name.trim().parse().ok())
        .with_context(|| format!("unknown group name '{name}'"))
}
