//! Reads a pattern as Python's `sre_parse` does, and refuses it in the same words.
//!
//! It takes what any Python from 3.7 on takes: global flags anywhere, as before 3.11, and atomic
//! groups and possessive repeats, as since.

use super::syntax::{Class, ClassItem, Greed, GroupKind, Kind, Node, Parsed, Width};
use anyhow::{Error, Result, anyhow, bail};
use std::collections::BTreeMap;

/// Deeper groups would overflow the stack here, and fancy-regex refuses them.
const MAX_DEPTH: usize = 50;

pub fn parse(source: &str, kind: Kind) -> Result<Parsed> {
    let mut global = Flags {
        ascii: kind == Kind::Bytes,
        ..Flags::default()
    };
    // A global flag also holds for what stands before it.
    loop {
        let mut parser = Parser {
            cursor: Cursor::new(source, kind),
            kind,
            global,
            group_widths: Vec::new(),
            group_names: BTreeMap::new(),
            highest_condition: 0,
            groups_before_lookbehind: None,
            depth: 0,
        };
        let root = parser.whole();
        if parser.global == global {
            return Ok(Parsed {
                root: root?,
                kind,
                group_count: parser.group_widths.len(),
                group_names: parser.group_names,
            });
        }
        global = parser.global;
    }
}

/// A place in a pattern or in a replacement.
pub struct Cursor {
    characters: Vec<char>,
    pub position: usize,
}

impl Cursor {
    pub fn new(source: &str, kind: Kind) -> Self {
        Self {
            characters: kind.decode(source),
            position: 0,
        }
    }

    fn peek(&self) -> Option<char> {
        self.characters.get(self.position).copied()
    }

    pub fn take_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        let character = self.peek().filter(|it| is_wanted(*it))?;
        self.position += 1;
        Some(character)
    }

    pub fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    pub fn skip(&mut self, wanted: char) -> bool {
        self.take_if(|it| it == wanted).is_some()
    }

    fn digits(&mut self, radix: u32, at_most: usize) -> String {
        std::iter::from_fn(|| self.take_if(|it| it.is_digit(radix)))
            .take(at_most)
            .collect()
    }

    /// The text from `start` to here.
    fn since(&self, start: usize) -> String {
        self.characters[start..self.position].iter().collect()
    }

    /// The character after the backslash at `start`.
    pub fn escaped(&mut self, start: usize) -> Result<char> {
        self.take()
            .ok_or_else(|| error_at(start, "bad escape (end of pattern)"))
    }

    pub fn group_name(&mut self, terminator: char) -> Result<String> {
        let start = self.position;
        while self.take_if(|it| it != terminator).is_some() {}
        let name = self.since(start);
        if name.is_empty() {
            return Err(error_at(start, "missing group name"));
        }
        if !self.skip(terminator) {
            let message = format!("missing {terminator}, unterminated name");
            return Err(error_at(start, message));
        }
        Ok(name)
    }

    /// Reads the digits after the backslash at `start`, as a group's number or an octal escape.
    pub fn numeric_escape(&mut self, start: usize) -> Result<Numeric> {
        self.position = start + 1;
        let octal = self.digits(8, 3);
        self.position = start + 1;
        if octal.starts_with('0') || octal.len() == 3 {
            return self.octal_escape(start).map(Numeric::Character);
        }
        Ok(Numeric::Group(self.digits(10, 2).parse()?))
    }

    fn octal_escape(&mut self, start: usize) -> Result<char> {
        self.position = start + 1;
        let byte = u8::from_str_radix(&self.digits(8, 3), 8).map_err(|_| {
            let escape = self.since(start);
            let message = format!("octal escape value {escape} outside of range 0-0o377");
            error_at(start, message)
        })?;
        Ok(byte.into())
    }

    fn hexadecimal_escape(&mut self, start: usize, length: usize) -> Result<char> {
        let digits = self.digits(16, length);
        let escape = self.since(start);
        if digits.len() < length {
            return Err(error_at(start, format!("incomplete escape {escape}")));
        }
        char::from_u32(u32::from_str_radix(&digits, 16)?)
            .ok_or_else(|| error_at(start, format!("bad escape {escape}: it is no character")))
    }
}

pub enum Numeric {
    Character(char),
    Group(usize),
}

pub fn error_at(position: usize, message: impl std::fmt::Display) -> Error {
    anyhow!("{message} at position {position}")
}

/// What a backslash and this letter stand for, in a class or a replacement.
pub fn control_character(letter: char) -> Option<char> {
    Some(match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        _ => return None,
    })
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Flags {
    ascii: bool,
    ignore_case: bool,
    multiline: bool,
    dot_all: bool,
    verbose: bool,
}

impl Flags {
    fn class(self, items: Vec<ClassItem>, is_negated: bool) -> Node {
        Node::Class(Class {
            items,
            is_negated,
            ignores_case: self.ignore_case,
            is_ascii: self.ascii,
        })
    }

    fn item(self, item: ClassItem) -> Node {
        let has_no_case = |it: char| it.is_ascii() && !it.is_ascii_alphabetic();
        match item {
            ClassItem::Range(it, _) if !self.ignore_case || has_no_case(it) => Node::Literal(it),
            _ => self.class(vec![item], false),
        }
    }

    fn set(&mut self, letters: &str, is_on: bool) {
        for letter in letters.chars() {
            match letter {
                'a' => self.ascii = true,
                'u' => self.ascii = false,
                'i' => self.ignore_case = is_on,
                'm' => self.multiline = is_on,
                's' => self.dot_all = is_on,
                _ => self.verbose = is_on,
            }
        }
    }
}

fn single(character: char) -> ClassItem {
    ClassItem::Range(character, character)
}

struct Parser {
    cursor: Cursor,
    kind: Kind,
    global: Flags,
    /// From group 1 on. None while a group is open.
    group_widths: Vec<Option<Width>>,
    group_names: BTreeMap<String, usize>,
    highest_condition: usize,
    /// Set while a lookbehind is open.
    groups_before_lookbehind: Option<usize>,
    depth: usize,
}

impl Parser {
    fn whole(&mut self) -> Result<Node> {
        let root = self.alternation(self.global)?;
        if self.cursor.peek().is_some() {
            return Err(error_at(self.cursor.position, "unbalanced parenthesis"));
        }
        if self.highest_condition > self.group_widths.len() {
            bail!("invalid group reference {}", self.highest_condition);
        }
        Ok(root)
    }

    fn alternation(&mut self, flags: Flags) -> Result<Node> {
        let mut branches = vec![self.sequence(flags)?];
        while self.cursor.skip('|') {
            branches.push(self.sequence(flags)?);
        }
        Ok(Node::Alternation(branches))
    }

    fn sequence(&mut self, flags: Flags) -> Result<Node> {
        let mut nodes = Vec::new();
        while let Some(character) = self.cursor.take_if(|it| it != '|' && it != ')') {
            let start = self.cursor.position - 1;
            let node = match character {
                ' ' | '\t'..='\r' if flags.verbose => continue,
                '#' if flags.verbose => {
                    self.skip_comment('\n');
                    continue;
                }
                '(' => match self.group(start, flags)? {
                    Some(group) => group,
                    None => continue,
                },
                '[' => self.class(start, flags)?,
                '\\' => self.escape(start, flags)?,
                '.' if flags.dot_all => flags.class(Vec::new(), true),
                '.' => flags.class(vec![single('\n')], true),
                '^' if flags.multiline => Node::Anchor("(?m:^)"),
                '^' => Node::Anchor(r"\A"),
                '$' if flags.multiline => Node::Anchor("(?m:$)"),
                '$' => Node::Anchor(r"(?=\n?\z)"),
                '?' => self.repeat(start, nodes.pop(), 0, Some(1))?,
                '*' => self.repeat(start, nodes.pop(), 0, None)?,
                '+' => self.repeat(start, nodes.pop(), 1, None)?,
                '{' => match self.bounds(start)? {
                    Some((min, max)) => self.repeat(start, nodes.pop(), min, max)?,
                    None => Node::Literal('{'),
                },
                _ => flags.item(single(character)),
            };
            nodes.push(node);
        }
        Ok(Node::Sequence(nodes))
    }

    /// Whether it found the end. A backslash hides that, even in a comment.
    fn skip_comment(&mut self, end: char) -> bool {
        while let Some(character) = self.cursor.take() {
            if character == end {
                return true;
            }
            if character == '\\' {
                self.cursor.take();
            }
        }
        false
    }

    /// None if the brace at `start` is a literal.
    fn bounds(&mut self, start: usize) -> Result<Option<(u64, Option<u64>)>> {
        let low = self.cursor.digits(10, usize::MAX);
        let has_comma = self.cursor.skip(',');
        let high = if has_comma {
            self.cursor.digits(10, usize::MAX)
        } else {
            low.clone()
        };
        if low.is_empty() && !has_comma || !self.cursor.skip('}') {
            self.cursor.position = start + 1;
            return Ok(None);
        }
        let number = |digits: &str| match digits.parse::<u32>() {
            _ if digits.is_empty() => Ok(None),
            Ok(number) if number < u32::MAX => Ok(Some(u64::from(number))),
            _ => Err(anyhow!("the repetition number is too large")),
        };
        let min = number(&low)?.unwrap_or(0);
        let max = number(&high)?;
        if max.is_some_and(|max| max < min) {
            return Err(error_at(start + 1, "min repeat greater than max repeat"));
        }
        Ok(Some((min, max)))
    }

    fn repeat(
        &mut self,
        start: usize,
        body: Option<Node>,
        min: u64,
        max: Option<u64>,
    ) -> Result<Node> {
        let body = match body {
            None | Some(Node::Anchor(_) | Node::WordBoundary { .. }) => {
                return Err(error_at(start, "nothing to repeat"));
            }
            Some(Node::Repeat { .. }) => return Err(error_at(start, "multiple repeat")),
            Some(body) => Box::new(body),
        };
        // Python ends such a loop at an empty round. fancy-regex does so only in an unbounded one.
        if body.width().min == 0 && max.is_some_and(|max| max > min + 1) {
            let message = "dcuforge cannot bound the repeats of a group that can match nothing: \
                           use `*`, or make the group match something";
            return Err(error_at(start, message));
        }
        let greed = if self.cursor.skip('?') {
            Greed::Lazy
        } else if self.cursor.skip('+') {
            Greed::Possessive
        } else {
            Greed::Greedy
        };
        Ok(Node::Repeat {
            body,
            min,
            max,
            greed,
        })
    }

    fn escape(&mut self, start: usize, flags: Flags) -> Result<Node> {
        let letter = self.cursor.escaped(start)?;
        Ok(match letter {
            'A' => Node::Anchor(r"\A"),
            'Z' | 'z' => Node::Anchor(r"\z"),
            'b' | 'B' => Node::WordBoundary {
                is_negated: letter == 'B',
                is_ascii: flags.ascii,
            },
            '0'..='9' => match self.cursor.numeric_escape(start)? {
                Numeric::Character(character) => flags.item(single(character)),
                Numeric::Group(group) => self.backreference(start, group, flags)?,
            },
            _ => flags.item(self.class_escape(start, letter)?),
        })
    }

    fn class_escape(&mut self, start: usize, letter: char) -> Result<ClassItem> {
        let is_text = self.kind == Kind::Text;
        let character = match letter {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(ClassItem::Category(letter)),
            'x' => self.cursor.hexadecimal_escape(start, 2)?,
            'u' if is_text => self.cursor.hexadecimal_escape(start, 4)?,
            'U' if is_text => self.cursor.hexadecimal_escape(start, 8)?,
            'N' if is_text => {
                let message = r"dcuforge has no table for \N{...}: write the character itself";
                return Err(error_at(start, message));
            }
            '0'..='7' => self.cursor.octal_escape(start)?,
            _ if letter.is_ascii_alphanumeric() => control_character(letter)
                .ok_or_else(|| error_at(start, format!(r"bad escape \{letter}")))?,
            _ => letter,
        };
        Ok(single(character))
    }

    fn backreference(&self, start: usize, group: usize, flags: Flags) -> Result<Node> {
        if flags.ignore_case && flags.ascii && self.kind == Kind::Text {
            let message = "dcuforge cannot match a backreference under both `a` and `i`";
            return Err(error_at(start, message));
        }
        match self.group_widths.get(group - 1) {
            None => Err(error_at(
                start + 1,
                format!("invalid group reference {group}"),
            )),
            Some(None) => Err(error_at(start, "cannot refer to an open group")),
            _ if self.groups_before_lookbehind.is_some_and(|it| group > it) => Err(error_at(
                start,
                "cannot refer to group defined in the same lookbehind subpattern",
            )),
            Some(Some(width)) => Ok(Node::Backreference {
                group,
                ignores_case: flags.ignore_case,
                width: *width,
            }),
        }
    }

    fn class(&mut self, start: usize, flags: Flags) -> Result<Node> {
        let is_negated = self.cursor.skip('^');
        let mut items = Vec::new();
        // A `]` that comes first is a member.
        while items.is_empty() || !self.cursor.skip(']') {
            let item_start = self.cursor.position;
            let first = self.class_item(start)?;
            if !self.cursor.skip('-') {
                items.push(first);
            } else if self.cursor.peek() == Some(']') {
                items.extend([first, single('-')]);
            } else {
                match (first, self.class_item(start)?) {
                    (ClassItem::Range(low, _), ClassItem::Range(high, _)) if low <= high => {
                        items.push(ClassItem::Range(low, high));
                    }
                    _ => {
                        let range = self.cursor.since(item_start);
                        return Err(error_at(item_start, format!("bad character range {range}")));
                    }
                }
            }
        }
        Ok(flags.class(items, is_negated))
    }

    fn class_item(&mut self, class_start: usize) -> Result<ClassItem> {
        let start = self.cursor.position;
        match self.cursor.take() {
            None => Err(error_at(class_start, "unterminated character set")),
            Some('\\') => {
                let letter = self.cursor.escaped(start)?;
                self.class_escape(start, letter)
            }
            Some(character) => Ok(single(character)),
        }
    }

    /// None for a comment, and for global flags.
    fn group(&mut self, start: usize, flags: Flags) -> Result<Option<Node>> {
        if self.depth == MAX_DEPTH {
            return Err(error_at(start, "the groups are nested too deeply"));
        }
        self.depth += 1;
        let group = if self.cursor.skip('?') {
            self.extension(start, flags)?
        } else {
            Some(self.capturing_group(start, flags)?)
        };
        self.depth -= 1;
        Ok(group)
    }

    /// What follows `(?`.
    fn extension(&mut self, start: usize, flags: Flags) -> Result<Option<Node>> {
        let Some(letter) = self.cursor.take() else {
            return Err(error_at(start + 2, "unexpected end of pattern"));
        };
        let node = match letter {
            ':' => self.body(start, GroupKind::Plain, flags)?,
            '>' => self.body(start, GroupKind::Atomic, flags)?,
            '=' => self.body(start, GroupKind::Lookaround("(?="), flags)?,
            '!' => self.body(start, GroupKind::Lookaround("(?!"), flags)?,
            '<' if self.cursor.skip('=') => self.lookbehind(start, "(?<=", flags)?,
            '<' if self.cursor.skip('!') => self.lookbehind(start, "(?<!", flags)?,
            'P' if self.cursor.skip('<') => self.named_group(start, flags)?,
            'P' if self.cursor.skip('=') => {
                let name = self.cursor.group_name(')')?;
                self.backreference(start, self.group_named(start + 4, &name)?, flags)?
            }
            '(' => self.conditional(start, flags)?,
            '#' if self.skip_comment(')') => return Ok(None),
            '#' => return Err(error_at(start, "missing ), unterminated comment")),
            'a' | 'i' | 'L' | 'm' | 's' | 'u' | 'x' | '-' => {
                self.cursor.position -= 1;
                return self.inline_flags(start, flags);
            }
            _ => {
                if matches!(letter, 'P' | '<') {
                    self.cursor.take();
                }
                let message = format!("unknown extension {}", self.cursor.since(start + 1));
                return Err(error_at(start + 1, message));
            }
        };
        Ok(Some(node))
    }

    fn close(&mut self, start: usize) -> Result<()> {
        if !self.cursor.skip(')') {
            return Err(error_at(start, "missing ), unterminated subpattern"));
        }
        Ok(())
    }

    fn body(&mut self, start: usize, kind: GroupKind, flags: Flags) -> Result<Node> {
        let body = self.alternation(flags)?;
        self.close(start)?;
        Ok(Node::Group(kind, Box::new(body)))
    }

    fn capturing_group(&mut self, start: usize, flags: Flags) -> Result<Node> {
        let index = self.group_widths.len();
        self.group_widths.push(None);
        let group = self.body(start, GroupKind::Capturing, flags)?;
        self.group_widths[index] = Some(group.width());
        Ok(group)
    }

    fn named_group(&mut self, start: usize, flags: Flags) -> Result<Node> {
        let name_start = self.cursor.position;
        let name = self.cursor.group_name('>')?;
        let is_identifier = !name.starts_with(char::is_numeric)
            && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        if !is_identifier {
            let message = format!("bad character in group name '{name}'");
            return Err(error_at(name_start, message));
        }
        let group = self.group_widths.len() + 1;
        if let Some(earlier) = self.group_names.insert(name.clone(), group) {
            let message = format!(
                "redefinition of group name '{name}' as group {group}; was group {earlier}"
            );
            return Err(error_at(name_start, message));
        }
        self.capturing_group(start, flags)
    }

    fn group_named(&self, position: usize, name: &str) -> Result<usize> {
        let group = self.group_names.get(name).copied();
        group.ok_or_else(|| error_at(position, format!("unknown group name '{name}'")))
    }

    fn lookbehind(&mut self, start: usize, opening: &'static str, flags: Flags) -> Result<Node> {
        let outer = self.groups_before_lookbehind;
        self.groups_before_lookbehind = outer.or(Some(self.group_widths.len()));
        let body = self.alternation(flags)?;
        self.groups_before_lookbehind = outer;
        self.close(start)?;
        let width = body.width();
        if width.min != width.max {
            bail!("look-behind requires fixed-width pattern");
        }
        Ok(Node::Group(GroupKind::Lookaround(opening), Box::new(body)))
    }

    fn conditional(&mut self, start: usize, flags: Flags) -> Result<Node> {
        let name_start = self.cursor.position;
        let name = self.cursor.group_name(')')?;
        let group = match name.parse() {
            Ok(0) => return Err(error_at(name_start, "bad group number")),
            Ok(number) => number,
            Err(_) => self.group_named(name_start, &name)?,
        };
        self.highest_condition = self.highest_condition.max(group);
        let if_matched = self.sequence(flags)?;
        let otherwise = if self.cursor.skip('|') {
            self.sequence(flags)?
        } else {
            Node::Sequence(Vec::new())
        };
        if self.cursor.peek() == Some('|') {
            let message = "conditional backref with more than two branches";
            return Err(error_at(self.cursor.position, message));
        }
        self.close(start)?;
        Ok(Node::Conditional {
            group,
            if_matched: Box::new(if_matched),
            otherwise: Box::new(otherwise),
        })
    }

    fn flag_letters(&mut self, allowed: &str) -> String {
        std::iter::from_fn(|| self.cursor.take_if(|it| allowed.contains(it))).collect()
    }

    fn inline_flags(&mut self, start: usize, mut flags: Flags) -> Result<Option<Node>> {
        let on = self.flag_letters("aiLmsux");
        if on.contains('L') {
            let message = "dcuforge cannot match by a locale: leave out the flag `L`";
            return Err(error_at(start, message));
        }
        if on.contains('u') && (self.kind == Kind::Bytes || on.contains('a')) {
            let message = "bad inline flags: cannot use 'u' with 'a' or with a bytes pattern";
            return Err(error_at(start, message));
        }
        if self.cursor.skip(')') {
            self.global.set(&on.replace('u', ""), true);
            return Ok(None);
        }
        flags.set(&on, true);
        if self.cursor.skip('-') {
            let off = self.flag_letters("imsx");
            if off.is_empty() || off.contains(|it| on.contains(it)) {
                let message = "bad inline flags: only i, m, s or x can be turned off, if not on";
                return Err(error_at(self.cursor.position, message));
            }
            flags.set(&off, false);
        }
        if !self.cursor.skip(':') {
            return Err(error_at(self.cursor.position, "missing -, : or )"));
        }
        self.body(start, GroupKind::Plain, flags).map(Some)
    }
}
