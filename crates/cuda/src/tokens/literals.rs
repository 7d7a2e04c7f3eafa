//! The values of string literals.

/// None for any other token.
pub fn string_value(token: &[u8]) -> Option<Vec<u8>> {
    if let Some(raw) = token.strip_prefix(b"R\"") {
        let delimiter = memchr::memchr(b'(', raw)?;
        let end = raw.len().checked_sub(delimiter + 2)?;
        return raw.get(delimiter + 1..end).map(<[u8]>::to_vec);
    }
    Some(unescaped(token.strip_prefix(b"\"")?.strip_suffix(b"\"")?))
}

/// Of what stands between the quotes.
pub fn unescaped(mut rest: &[u8]) -> Vec<u8> {
    let mut value = Vec::with_capacity(rest.len());
    loop {
        let (byte, after) = match rest {
            [] => return value,
            [b'\\', b'0'..=b'7', ..] => number(&rest[1..], 8, 3),
            [b'\\', b'x', digits @ ..] => number(digits, 16, 2),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'r', after @ ..] => (b'\r', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
        };
        value.push(byte);
        rest = after;
    }
}

fn number(text: &[u8], radix: u32, longest: usize) -> (u8, &[u8]) {
    let digits = text
        .iter()
        .take(longest)
        .map_while(|&it| char::from(it).to_digit(radix));
    let (value, length) = digits.fold((0, 0), |(value, length), it| {
        (value * radix + it, length + 1)
    });
    (value as u8, &text[length..])
}

/// A literal that says `text`, with a space for each control character.
pub fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('?', "\\?");
    format!("\"{}\"", escaped.replace(char::is_control, " "))
}
