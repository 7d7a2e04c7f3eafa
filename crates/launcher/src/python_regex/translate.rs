//! Writes a parsed pattern in fancy-regex's syntax, leaving nothing to that engine's own defaults.

use super::syntax::{Class, ClassItem, Greed, GroupKind, Node};

/// What the subjects are made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Ascii,
    Bytes,
    Unicode,
}

const NEVER: &str = "(?!)";
/// It always holds. Being a lookaround, it makes fancy-regex backtrack through what contains it.
const ALWAYS: &str = "(?!(?!))";
/// Python's `str.isalnum`. Unlike Unicode's own `\w`, it has no combining marks.
const UNICODE_WORD: &str = r"\p{L}\p{N}_";
/// Python takes these for one letter when it ignores case. Unicode's simple folding does not.
const LETTERS_I: &str = "iI\u{130}\u{131}";

pub fn translate(node: &Node, alphabet: Alphabet) -> String {
    let each = |nodes: &[Node]| -> Vec<String> {
        nodes.iter().map(|node| translate(node, alphabet)).collect()
    };
    match node {
        Node::Literal(character) if alphabet == Alphabet::Ascii && !character.is_ascii() => {
            // No such subject has this byte.
            escaped('\u{ff}', alphabet)
        }
        Node::Literal(character) => escaped(*character, alphabet),
        Node::Class(class) if alphabet == Alphabet::Unicode => unicode_class(class),
        Node::Class(class) => byte_class(class, alphabet),
        Node::Anchor(anchor) => (*anchor).into(),
        Node::WordBoundary {
            is_negated,
            is_ascii,
        } => word_boundary(*is_negated, *is_ascii, alphabet),
        Node::Sequence(nodes) => each(nodes).concat(),
        Node::Alternation(nodes) => each(nodes).join("|"),
        Node::Group(kind, body) => {
            let opening = match kind {
                GroupKind::Capturing => "(",
                GroupKind::Plain => "(?:",
                GroupKind::Atomic => "(?>",
                GroupKind::Lookaround(opening) => opening,
            };
            format!("{opening}{})", translate(body, alphabet))
        }
        Node::Repeat {
            body,
            min,
            max,
            greed,
        } => repeat(body, *min, *max, *greed, alphabet),
        Node::Backreference {
            group,
            ignores_case,
            ..
        } => {
            let flag = if *ignores_case { "i" } else { "" };
            format!(r"(?{flag}:\k<{group}>)")
        }
        Node::Conditional {
            group,
            if_matched,
            otherwise,
        } => {
            let if_matched = translate(if_matched, alphabet);
            let otherwise = translate(otherwise, alphabet);
            format!("(?:(?({group})){if_matched}|(?!(?({group}))){otherwise})")
        }
    }
}

fn escaped(character: char, alphabet: Alphabet) -> String {
    let number = u32::from(character);
    match alphabet {
        _ if character.is_ascii_alphanumeric() => character.into(),
        Alphabet::Unicode => format!(r"\x{{{number:x}}}"),
        Alphabet::Ascii | Alphabet::Bytes => format!(r"\x{number:02x}"),
    }
}

fn repeat(body: &Node, min: u64, max: Option<u64>, greed: Greed, alphabet: Alphabet) -> String {
    let mut once = translate(body, alphabet);
    // Python ends a loop after a round that matched nothing, and so does only a backtracker.
    if body.width().min == 0 {
        once = format!("(?:{ALWAYS}{once}{ALWAYS})");
    }
    let max = max.map(|max| max.to_string()).unwrap_or_default();
    match greed {
        Greed::Greedy => format!("{once}{{{min},{max}}}"),
        Greed::Lazy => format!("{once}{{{min},{max}}}?"),
        Greed::Possessive => format!("(?>{once}{{{min},{max}}})"),
    }
}

fn word_boundary(is_negated: bool, is_ascii: bool, alphabet: Alphabet) -> String {
    let boundary = if alphabet == Alphabet::Unicode {
        let word = if is_ascii { "0-9A-Za-z_" } else { UNICODE_WORD };
        format!("(?:(?<=[{word}])(?![{word}])|(?<![{word}])(?=[{word}]))")
    } else {
        r"\b".into()
    };
    if is_negated {
        // Python's `\B` does not match in an empty subject.
        format!(r"(?!\A\z|{boundary})")
    } else {
        boundary
    }
}

/// Whether an item has a character. A category is judged only for ASCII, or for bytes.
fn item_has(item: ClassItem, character: char, is_ascii: bool) -> bool {
    match item {
        ClassItem::Range(low, high) => (low..=high).contains(&character),
        ClassItem::Category(letter) => {
            let is_member = match (letter.to_ascii_lowercase(), character) {
                ('d', _) => character.is_ascii_digit(),
                ('w', _) => character.is_ascii_alphanumeric() || character == '_',
                (_, '\x1c'..='\x1f') => !is_ascii,
                _ => matches!(character, ' ' | '\t'..='\r'),
            };
            is_member == letter.is_ascii_lowercase()
        }
    }
}

/// Whether the items have this byte, in any case that counts as the same.
fn lists(class: &Class, character: char) -> bool {
    let has = |it: char| (class.items.iter()).any(|item| item_has(*item, it, class.is_ascii));
    if !class.ignores_case {
        return has(character);
    }
    let lower = character.to_ascii_lowercase();
    let beyond_ascii = match lower {
        _ if class.is_ascii => "",
        'i' => LETTERS_I,
        'k' => "\u{212a}",
        's' => "\u{17f}",
        _ => "",
    };
    has(lower) || has(character.to_ascii_uppercase()) || ranges_have_any(class, beyond_ascii)
}

fn ranges_have_any(class: &Class, characters: &str) -> bool {
    class.items.iter().any(|item| match item {
        ClassItem::Range(low, high) => characters.contains(|it| (low..=high).contains(&&it)),
        ClassItem::Category(_) => false,
    })
}

/// The ranges of the bytes that are members, to stand within brackets.
fn byte_ranges(is_member: impl Fn(char) -> bool, alphabet: Alphabet) -> String {
    let last = if alphabet == Alphabet::Bytes {
        0xff
    } else {
        0x7f
    };
    let members: Vec<u8> = (0..=last).filter(|it| is_member((*it).into())).collect();
    let mut ranges = String::new();
    for run in members.chunk_by(|one, next| next - one == 1) {
        ranges += &escaped(run[0].into(), alphabet);
        ranges += "-";
        ranges += &escaped(run[run.len() - 1].into(), alphabet);
    }
    ranges
}

fn byte_class(class: &Class, alphabet: Alphabet) -> String {
    let ranges = byte_ranges(|it| lists(class, it) != class.is_negated, alphabet);
    if ranges.is_empty() {
        return no_character();
    }
    format!("[{ranges}]")
}

/// It has a character's width, which a lookbehind counts on.
fn no_character() -> String {
    format!("(?:{NEVER}a)")
}

fn unicode_class(class: &Class) -> String {
    if class.items.is_empty() {
        return "(?s:.)".into();
    }
    let alphabet = Alphabet::Unicode;
    let mut members = byte_ranges(|it| lists(class, it), alphabet);
    for item in &class.items {
        members += &match *item {
            ClassItem::Range(low, high) => {
                format!("{}-{}", escaped(low, alphabet), escaped(high, alphabet))
            }
            ClassItem::Category(letter) => unicode_category(letter, class.is_ascii),
        };
    }
    let folds_unicode = class.ignores_case && !class.is_ascii;
    if folds_unicode && ranges_have_any(class, LETTERS_I) {
        members += LETTERS_I;
    }
    let flag = if folds_unicode { "i" } else { "" };
    let negation = if class.is_negated { "^" } else { "" };
    format!("(?{flag}:[{negation}{members}])")
}

fn unicode_category(letter: char, is_ascii: bool) -> String {
    let members = match (letter.to_ascii_lowercase(), is_ascii) {
        ('d', true) => "0-9",
        ('d', false) => r"\p{Nd}",
        ('w', true) => "0-9A-Za-z_",
        ('w', false) => UNICODE_WORD,
        (_, true) => r"\t-\r\x20",
        (_, false) => r"\s\x1c-\x1f",
    };
    if letter.is_ascii_lowercase() {
        members.into()
    } else {
        format!("[^{members}]")
    }
}
