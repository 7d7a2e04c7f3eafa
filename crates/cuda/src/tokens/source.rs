//! The user's tokens, with their places and their brackets. A token is named by its index.

use std::collections::HashMap;
use std::ops::Range;

use super::lexer::{Kind, Lexed, lex};
use crate::Location;

/// Of tokens.
pub type Span = Range<usize>;

pub struct Source<'a> {
    pub text: &'a [u8],
    lexed: Lexed,
    /// For a bracket, the one that matches it. For any other token, itself.
    partners: Vec<usize>,
}

#[cfg(test)]
thread_local! {
    /// How often a token was looked at.
    pub static READS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

impl<'a> Source<'a> {
    pub fn new(text: &'a [u8], is_users: &dyn Fn(&str) -> bool) -> Self {
        let lexed = lex(text, is_users);
        let mut partners: Vec<usize> = (0..lexed.tokens.len()).collect();
        let mut open = Vec::new();
        for (at, token) in lexed.tokens.iter().enumerate() {
            match text[token.start] {
                b'(' => open.push((at, b')')),
                b'[' => open.push((at, b']')),
                b'{' => open.push((at, b'}')),
                byte => {
                    if let Some((opening, _)) = open.pop_if(|(_, closing)| *closing == byte) {
                        partners.swap(opening, at);
                    }
                }
            }
        }
        Self {
            text,
            lexed,
            partners,
        }
    }

    pub fn all(&self) -> Span {
        0..self.lexed.tokens.len()
    }

    /// Empty past either end.
    pub fn word(&self, at: usize) -> &'a [u8] {
        #[cfg(test)]
        READS.set(READS.get() + 1);
        self.lexed
            .tokens
            .get(at)
            .map_or(b"", |it| &self.text[it.start..it.end])
    }

    pub fn is(&self, at: usize, word: &str) -> bool {
        self.word(at) == word.as_bytes()
    }

    pub fn is_any(&self, at: usize, words: &[&str]) -> bool {
        let word = self.word(at);
        words.iter().any(|it| it.as_bytes() == word)
    }

    /// Whether one of these words comes just before the token.
    pub fn follows(&self, at: usize, words: &[&str]) -> bool {
        at > 0 && self.is_any(at - 1, words)
    }

    pub fn has_kind(&self, at: usize, kind: Kind) -> bool {
        self.lexed.tokens.get(at).is_some_and(|it| it.kind == kind)
    }

    /// The bracket that matches this one.
    pub fn partner(&self, at: usize) -> Option<usize> {
        self.partners.get(at).copied().filter(|&it| it != at)
    }

    /// The next token, past all that this one opens.
    pub fn after(&self, at: usize) -> usize {
        self.partner(at).unwrap_or(at).max(at) + 1
    }

    /// The tokens of the span that no bracket of it holds, without the closing brackets.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < span.end)
    }

    /// The span must hold a token.
    pub fn bytes(&self, span: Span) -> Range<usize> {
        self.lexed.tokens[span.start].start..self.lexed.tokens[span.end - 1].end
    }

    /// On one line, with a space wherever the tokens stand apart.
    pub fn spelling(&self, span: Span) -> String {
        let mut text = String::new();
        for at in span.clone() {
            if at > span.start && self.lexed.tokens[at - 1].end < self.lexed.tokens[at].start {
                text.push(' ');
            }
            text += &String::from_utf8_lossy(self.word(at)).replace('\n', " ");
        }
        text
    }

    pub fn location(&self, at: usize) -> Location {
        let (offset, lines) = (self.lexed.tokens[at].start, &self.lexed.lines);
        let line = &lines[lines.partition_point(|it| it.start <= offset) - 1];
        Location {
            file: self.lexed.files[line.file].clone(),
            line: line.number,
            column: offset - line.start + 1,
        }
    }

    /// The token at each place, with that place's index, in the text's order.
    /// A file that is included twice has two tokens at one place.
    pub fn tokens_at<'p>(
        &self,
        places: impl Iterator<Item = Option<&'p Location>>,
    ) -> Vec<(usize, usize)> {
        let mut wanted: HashMap<(usize, &str), Vec<(usize, usize)>> = HashMap::new();
        for (index, place) in places
            .enumerate()
            .filter_map(|(index, it)| Some((index, it?)))
        {
            wanted
                .entry((place.line, &place.file))
                .or_default()
                .push((index, place.column));
        }
        let (tokens, mut found) = (&self.lexed.tokens, Vec::new());
        for (row, line) in self.lexed.lines.iter().enumerate() {
            let end = self
                .lexed
                .lines
                .get(row + 1)
                .map_or(self.text.len(), |it| it.start);
            let key = (line.number, self.lexed.files[line.file].as_str());
            for &(index, column) in wanted.get(&key).into_iter().flatten() {
                let offset = line.start.saturating_add(column.saturating_sub(1));
                let at = tokens.partition_point(|it| it.end <= offset);
                if offset < end && tokens.get(at).is_some_and(|it| it.start <= offset) {
                    found.push((at, index));
                }
            }
        }
        found.sort_unstable();
        found
    }
}
