//! Splits the user's stretches of the preprocessor's output into tokens, and skips the others.

use std::collections::HashMap;

use memchr::{memchr, memmem};

use super::literals::unescaped;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Name,
    /// A number, a string or a character.
    Literal,
    /// One character, `::` or `->`.
    Punctuator,
    /// A whole line that begins with `#` and is no line marker.
    Directive,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

/// A line of the text, with the place that the line markers give it.
pub struct Line {
    pub start: usize,
    pub file: usize,
    pub number: usize,
}

#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub lines: Vec<Line>,
    pub files: Vec<String>,
}

pub fn lex(text: &[u8], is_users: &dyn Fn(&str) -> bool) -> Lexed {
    let mut lexer = Lexer {
        text,
        at: 0,
        file: 0,
        number: 1,
        lexed: Lexed::default(),
    };
    // What comes before the first marker has no file.
    lexer.lexed.files.push(String::new());
    let mut users_files: HashMap<&[u8], Option<usize>> = HashMap::new();
    while lexer.at < text.len() {
        let Some((number, quoted)) = marker(&text[lexer.at..lexer.line_end()]) else {
            lexer.read_line();
            continue;
        };
        let file = *users_files.entry(quoted).or_insert_with(|| {
            let name = String::from_utf8_lossy(&unescaped(quoted)).into_owned();
            is_users(&name).then(|| {
                lexer.lexed.files.push(name);
                lexer.lexed.files.len() - 1
            })
        });
        match file {
            Some(file) => {
                (lexer.file, lexer.number, lexer.at) = (file, number, lexer.line_end() + 1)
            }
            None => lexer.skip_to_marker(),
        }
    }
    lexer.lexed
}

/// The number and the file of `# 12 "a.cu" 2`, or of `#line 12 "a.cu"`.
fn marker(line: &[u8]) -> Option<(usize, &[u8])> {
    let rest = line.strip_prefix(b"# ").or(line.strip_prefix(b"#line "))?;
    let (digits, rest) = rest.split_at(memchr(b' ', rest)?);
    let number: u32 = str::from_utf8(digits).ok()?.parse().ok()?;
    let name = rest.strip_prefix(b" \"")?;
    Some((number as usize, &name[..memchr::memrchr(b'"', name)?]))
}

fn is_of_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    file: usize,
    number: usize,
    lexed: Lexed,
}

impl Lexer<'_> {
    fn line_end(&self) -> usize {
        memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length)
    }

    fn skip_to_marker(&mut self) {
        let next_directive = memmem::Finder::new("\n#");
        while let Some(distance) = next_directive.find(&self.text[self.at..]) {
            self.at += distance + 1;
            if marker(&self.text[self.at..self.line_end()]).is_some() {
                return;
            }
        }
        self.at = self.text.len();
    }

    fn begin_line(&mut self, start: usize) {
        let (file, number) = (self.file, self.number);
        self.lexed.lines.push(Line {
            start,
            file,
            number,
        });
        self.number += 1;
    }

    fn read_line(&mut self) {
        self.begin_line(self.at);
        let mut is_first = true;
        while let Some(&byte) = self.text.get(self.at).filter(|&&byte| byte != b'\n') {
            let start = self.at;
            if byte.is_ascii_whitespace() {
                self.at += 1;
                continue;
            }
            if let Some(kind) = self.read_token(is_first) {
                self.lexed.tokens.push(Token {
                    kind,
                    start,
                    end: self.at,
                });
            }
            is_first = false;
        }
        self.at += 1;
    }

    /// None for a comment.
    fn read_token(&mut self, is_first: bool) -> Option<Kind> {
        match self.text[self.at..] {
            [b'#', ..] if is_first => {
                self.at = self.line_end();
                Some(Kind::Directive)
            }
            [b'/', b'/', ..] => {
                self.at = self.line_end();
                None
            }
            [b'/', b'*', ..] => {
                self.at += 2;
                self.read_past(b"*/");
                None
            }
            [quote @ (b'"' | b'\''), ..] => Some(self.read_quoted(quote)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Some(self.read_number()),
            [first, ..] if is_of_name(first) => Some(self.read_name()),
            [b':', b':', ..] | [b'-', b'>', ..] => {
                self.at += 2;
                Some(Kind::Punctuator)
            }
            _ => {
                self.at += 1;
                Some(Kind::Punctuator)
            }
        }
    }

    /// For what may span lines.
    fn read_past(&mut self, closing: &[u8]) {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let length = memmem::find(rest, closing).map_or(rest.len(), |at| at + closing.len());
        for newline in memchr::memchr_iter(b'\n', &rest[..length]) {
            self.begin_line(start + newline + 1);
        }
        self.at += length;
    }

    fn read_quoted(&mut self, quote: u8) -> Kind {
        self.at += 1;
        loop {
            match self.text[self.at..] {
                [] | [b'\n', ..] => return Kind::Literal,
                [b'\\', escaped, ..] if escaped != b'\n' => self.at += 2,
                [byte, ..] => {
                    self.at += 1;
                    if byte == quote {
                        return Kind::Literal;
                    }
                }
            }
        }
    }

    fn read_number(&mut self) -> Kind {
        loop {
            match self.text[self.at..] {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => self.at += 2,
                [b'\'', digit, ..] if is_of_name(digit) => self.at += 2,
                [byte, ..] if is_of_name(byte) || byte == b'.' => self.at += 1,
                _ => return Kind::Literal,
            }
        }
    }

    /// Or a raw string, which begins as a name does.
    fn read_name(&mut self) -> Kind {
        const LONGEST_DELIMITER: usize = 16;
        let rest = &self.text[self.at..];
        let (name, rest) = rest.split_at(rest.iter().take_while(|&&it| is_of_name(it)).count());
        self.at += name.len();
        if matches!(name, b"R" | b"u8R" | b"uR" | b"UR" | b"LR")
            && let Some(raw) = rest.strip_prefix(b"\"")
            && let Some(length) = raw
                .iter()
                .take(LONGEST_DELIMITER + 1)
                .position(|&it| it == b'(')
        {
            self.read_past(&[b")", &raw[..length], b"\""].concat());
            return Kind::Literal;
        }
        Kind::Name
    }
}
