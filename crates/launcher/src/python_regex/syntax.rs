//! A parsed pattern. Its flags are already applied to each node.

use std::collections::BTreeMap;

/// Python's `str` or `bytes`. In the latter a `char` stands for the byte of its number.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Bytes,
}

impl Kind {
    pub fn decode(self, source: &str) -> Vec<char> {
        match self {
            Self::Text => source.chars().collect(),
            Self::Bytes => source.bytes().map(char::from).collect(),
        }
    }

    pub fn encode(self, character: char, bytes: &mut Vec<u8>) {
        match self {
            Self::Text => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            Self::Bytes => bytes.push(character as u8),
        }
    }
}

pub struct Parsed {
    pub root: Node,
    pub kind: Kind,
    pub group_count: usize,
    pub group_names: BTreeMap<String, usize>,
}

pub enum Node {
    /// Its case counts.
    Literal(char),
    Class(Class),
    /// In fancy-regex's syntax.
    Anchor(&'static str),
    WordBoundary {
        is_negated: bool,
        is_ascii: bool,
    },
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
    Group(GroupKind, Box<Node>),
    Repeat {
        body: Box<Node>,
        min: u64,
        max: Option<u64>,
        greed: Greed,
    },
    Backreference {
        group: usize,
        ignores_case: bool,
        width: Width,
    },
    Conditional {
        group: usize,
        if_matched: Box<Node>,
        otherwise: Box<Node>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum GroupKind {
    Capturing,
    Plain,
    Atomic,
    /// With its opening, which is the same in fancy-regex.
    Lookaround(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

pub struct Class {
    pub items: Vec<ClassItem>,
    pub is_negated: bool,
    pub ignores_case: bool,
    pub is_ascii: bool,
}

#[derive(Clone, Copy)]
pub enum ClassItem {
    Range(char, char),
    /// The letter of `\d`, `\s` or `\w`, or the capital of its opposite.
    Category(char),
}

/// How many characters a node matches. The arithmetic saturates.
#[derive(Clone, Copy)]
pub struct Width {
    pub min: u64,
    pub max: u64,
}

impl Width {
    const ZERO: Self = Self { min: 0, max: 0 };

    fn then(self, next: Self) -> Self {
        Self {
            min: self.min.saturating_add(next.min),
            max: self.max.saturating_add(next.max),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

impl Node {
    pub fn width(&self) -> Width {
        match self {
            Self::Literal(_) | Self::Class(_) => Width { min: 1, max: 1 },
            Self::Anchor(_)
            | Self::WordBoundary { .. }
            | Self::Group(GroupKind::Lookaround(_), _) => Width::ZERO,
            Self::Group(_, body) => body.width(),
            Self::Sequence(nodes) => nodes.iter().map(Self::width).fold(Width::ZERO, Width::then),
            Self::Alternation(nodes) => {
                let widths = nodes.iter().map(Self::width);
                widths.reduce(Width::or).unwrap_or(Width::ZERO)
            }
            Self::Repeat { body, min, max, .. } => {
                let once = body.width();
                Width {
                    min: once.min.saturating_mul(*min),
                    max: once.max.saturating_mul(max.unwrap_or(u64::MAX)),
                }
            }
            Self::Backreference { width, .. } => *width,
            Self::Conditional {
                if_matched,
                otherwise,
                ..
            } => if_matched.width().or(otherwise.width()),
        }
    }

    /// False if the subject lacks literal text that each match has.
    pub fn may_match(&self, subject: &[u8], kind: Kind) -> bool {
        match self {
            Self::Sequence(nodes) => {
                let is_literal = |node: &Node| matches!(node, Self::Literal(_));
                let mut runs = nodes.split(|node| !is_literal(node));
                runs.all(|run| has_literals(subject, run, kind))
                    && nodes.iter().all(|node| node.may_match(subject, kind))
            }
            Self::Alternation(nodes) => nodes.iter().any(|node| node.may_match(subject, kind)),
            Self::Group(GroupKind::Lookaround(_), _) | Self::Repeat { min: 0, .. } => true,
            Self::Group(_, body) | Self::Repeat { body, .. } => body.may_match(subject, kind),
            _ => true,
        }
    }
}

fn has_literals(subject: &[u8], run: &[Node], kind: Kind) -> bool {
    let mut text = Vec::new();
    for node in run {
        if let Node::Literal(character) = node {
            kind.encode(*character, &mut text);
        }
    }
    memchr::memmem::find(subject, &text).is_some()
}
