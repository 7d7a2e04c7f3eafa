//! Reads single instructions, as LLVM prints them. What has another form reads as nothing.

const ORDERINGS: [&str; 6] = [
    "unordered",
    "monotonic",
    "acquire",
    "release",
    "acq_rel",
    "seq_cst",
];

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// All of it: a slice of the module.
    pub text: &'a str,
    pub result: Option<&'a str>,
    pub opcode: &'a str,
    /// What follows the opcode.
    pub rest: &'a str,
}

pub enum Line<'a> {
    Label(&'a str),
    Instruction(Instruction<'a>),
}

impl<'a> Instruction<'a> {
    fn new(text: &'a str) -> Self {
        let mut rest = text.trim_start();
        let mut result = None;
        if rest.starts_with('%') {
            let name = name_at(rest);
            rest = rest[name.len()..].strip_prefix(" = ").unwrap_or_default();
            result = Some(name);
        }
        let (mut opcode, mut rest) = rest.split_once(' ').unwrap_or((rest, ""));
        if opcode.ends_with("tail") {
            (opcode, rest) = rest.split_once(' ').unwrap_or_default();
        }
        let opcode = opcode.trim_end_matches(',');
        Self {
            text,
            result,
            opcode,
            rest,
        }
    }

    /// Each with its type and flags, if it has any.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        split(self.rest, b',').take_while(|it| !it.starts_with('!') && !it.starts_with("align "))
    }

    /// The value of an operand.
    pub fn value(&self, index: usize) -> &'a str {
        self.operands().nth(index).map(value_of).unwrap_or_default()
    }

    /// The type of an operand that states it.
    pub fn type_of(&self, index: usize) -> &'a str {
        self.operands().nth(index).map(type_of).unwrap_or_default()
    }

    /// The local names among the operands: values and labels. A type's may look like a value's.
    pub fn locals(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let begins_with_type = ["getelementptr", "load", "alloca"].contains(&self.opcode);
        let kind = self.operands().next().filter(|_| begins_with_type);
        names(&self.rest[kind.map_or(0, str::len)..], b'%')
    }

    /// The values that it reads.
    pub fn inputs(&self) -> Vec<&'a str> {
        match self.opcode {
            "phi" => self.incoming().map(|it| it.0).collect(),
            _ => self.locals().collect(),
        }
    }

    /// Of a terminator: its labels, a switch's default first.
    pub fn targets(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let labels = self.rest.split("label ").skip(1);
        labels.filter(|it| it.starts_with('%')).map(name_at)
    }

    /// Of a switch: each constant, with its label.
    pub fn cases(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let cases = self
            .rest
            .lines()
            .skip(1)
            .filter_map(|it| it.split_once(", label "));
        cases.map(|(constant, label)| (value_of(constant), label))
    }

    /// Of an `icmp`.
    pub fn predicate(&self) -> &'a str {
        let mut words = self.rest.split(' ');
        words.find(|it| *it != "samesign").unwrap_or_default()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.rest.split(' ').take(3).any(|it| it == flag)
    }

    /// Of a cast: its operand with the type, and the result's type.
    pub fn cast(&self) -> Option<(&'a str, &'a str)> {
        self.operands().next()?.rsplit_once(" to ")
    }

    /// Of a phi: each value, with the label that it comes from.
    pub fn incoming(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.operands().filter_map(|operand| {
            let pair = value_of(operand).strip_prefix("[ ")?.strip_suffix(" ]")?;
            pair.rsplit_once(", ")
        })
    }

    /// What is called, and its arguments with their parentheses.
    fn call(&self) -> Option<(&'a str, &'a str)> {
        let mut words = split(self.rest, b' ').map(|it| it.trim_end_matches(','));
        let is_call = |it: &&str| it.starts_with(['@', '%', '"']) && it.ends_with(')');
        let call = (self.opcode == "call").then(|| words.find(is_call))??;
        Some(call.split_at(name_at(call).len()))
    }

    /// With its `@`. Empty unless this calls a function by name.
    pub fn callee(&self) -> &'a str {
        let callee = self.call().map(|it| it.0);
        callee.filter(|it| it.starts_with('@')).unwrap_or_default()
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let list = self
            .call()
            .and_then(|it| it.1.strip_prefix('(')?.strip_suffix(')'));
        split(list.unwrap_or_default(), b',')
    }

    /// The empty slice after a call's parentheses, where its attributes go.
    pub fn end_of_arguments(&self) -> Option<&'a str> {
        self.call().map(|(_, list)| &list[list.len()..])
    }

    /// That of a value which it reads. An operand that states no type has the first one's.
    pub fn type_of_input(&self, name: &str) -> &'a str {
        let operands: Vec<_> = match self.opcode {
            "call" => self.arguments().collect(),
            "getelementptr" | "load" => self.operands().skip(1).collect(),
            _ => self.operands().collect(),
        };
        let has_it = |operand: &&&str| names(operand, b'%').any(|it| it == name);
        let Some(own) = operands.iter().find(has_it) else {
            // It is what is called.
            return "ptr";
        };
        stated_type(own).unwrap_or_else(|| self.first_type())
    }

    /// Of any kind.
    pub fn first_type(&self) -> &'a str {
        self.operands()
            .next()
            .and_then(stated_type)
            .unwrap_or_default()
    }

    /// The template of an `asm` statement.
    pub fn assembly(&self) -> Option<&'a str> {
        let (before, template) = (self.opcode == "call").then(|| self.rest.split_once('"'))??;
        let is_assembly = before.split(' ').any(|it| it == "asm");
        is_assembly.then(|| template.split('"').next())?
    }

    /// The number of its `DILocation`.
    pub fn location(&self) -> Option<usize> {
        number_after(self.rest, "!dbg !")
    }

    /// What gives another instruction the same place.
    pub fn location_suffix(&self) -> String {
        self.location()
            .map(|it| format!(", !dbg !{it}"))
            .unwrap_or_default()
    }
}

/// Of a function's body.
pub fn lines(mut body: &str) -> impl Iterator<Item = Line<'_>> {
    let end_of_line = |text: &str, from| text[from..].find('\n').map_or(text.len(), |it| from + it);
    std::iter::from_fn(move || {
        while !body.is_empty() {
            let mut end = end_of_line(body, 0);
            // Only a switch has several lines.
            if body[..end].ends_with('[') {
                end = body
                    .find("\n  ]")
                    .map_or(body.len(), |it| end_of_line(body, it + 1));
            }
            let line = &body[..end];
            body = body.get(end + 1..).unwrap_or_default();
            if line.starts_with("  ") && !line.starts_with("    #") {
                return Some(Line::Instruction(Instruction::new(line)));
            }
            let label = split(line, b' ').next().and_then(|it| it.strip_suffix(':'));
            if let Some(label) = label {
                return Some(Line::Label(label));
            }
        }
        None
    })
}

/// At the separators outside brackets and quotes.
pub fn split(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let (mut depth, mut is_quoted) = (0usize, false);
        let end = text.bytes().position(|byte| {
            match byte {
                b'"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
                _ => return depth == 0 && byte == separator,
            }
            false
        });
        let (part, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest.get(1..).unwrap_or_default();
        (end.is_some() || !part.is_empty()).then_some(part)
    })
}

fn words(operand: &str) -> impl Iterator<Item = &str> {
    split(operand, b' ').take_while(|it| !ORDERINGS.contains(it) && !it.starts_with("syncscope("))
}

/// Of a constant expression, this is the part in parentheses.
pub fn value_of(operand: &str) -> &str {
    words(operand).last().unwrap_or_default()
}

/// Only for numbers and vectors of them.
pub fn type_of(operand: &str) -> &str {
    words(operand)
        .find(|it| Type::new(it).is_some())
        .unwrap_or_default()
}

/// Of any kind. Flags may come before it, and a value comes after it.
fn stated_type(operand: &str) -> Option<&str> {
    let words = Vec::from_iter(split(operand, b' '));
    let is_type = |word: &str| {
        word == "ptr" || word.starts_with(['<', '{', '[', '%']) || Type::new(word).is_some()
    };
    let pair = words.windows(2).find(|it| is_type(it[0]))?;
    let last = pair[usize::from(pair[1].starts_with("addrspace("))];
    Some(&operand[offset_in(operand, pair[0])..offset_in(operand, last) + last.len()])
}

/// `part` is a slice of `whole`.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The name at the start of `text`, with its sigil.
fn name_at(text: &str) -> &str {
    let sigil = usize::from(text.starts_with(['@', '%']));
    let rest = &text[sigil..];
    let end = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|it| it + 2),
        None => rest
            .bytes()
            .position(|it| !it.is_ascii_alphanumeric() && !b"._$-".contains(&it)),
    };
    &text[..sigil + end.unwrap_or(rest.len())]
}

pub fn names(text: &str, sigil: u8) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(sigil, text.as_bytes()).map(|at| name_at(&text[at..]))
}

pub fn number_after(text: &str, lead: &str) -> Option<usize> {
    leading_number(text.rsplit_once(lead)?.1)
}

pub fn leading_number(text: &str) -> Option<usize> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    text[..digits].parse().ok()
}

/// The string whose opening quote ends `lead`.
pub fn string_after(text: &str, lead: &str) -> Option<String> {
    let mut rest = text.split_once(lead)?.1.split('"').next()?.as_bytes();
    let mut bytes = Vec::new();
    while let Some((&first, after)) = rest.split_first() {
        let escaped = || u8::from_str_radix(str::from_utf8(after.get(..2)?).ok()?, 16).ok();
        let (byte, length) = match first {
            b'\\' if after.starts_with(b"\\") => (first, 2),
            b'\\' => (escaped()?, 3),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// An integer constant, in two's complement.
pub fn integer(value: &str) -> Option<u64> {
    match value {
        "true" => Some(1),
        "false" => Some(0),
        _ => value.parse::<i64>().ok().map(i64::cast_unsigned),
    }
}

/// The bits of an integer type of up to 64.
pub fn mask_of(name: &str) -> Option<u64> {
    let bits = name.strip_prefix('i')?.parse().ok()?;
    u64::MAX.checked_shr(u64::BITS.checked_sub(bits)?)
}

/// A number, or a vector of numbers.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub element: &'a str,
    length: Option<u16>,
}

impl<'a> Type<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let (length, element) = match text.strip_prefix('<') {
            Some(vector) => {
                let (length, element) = vector.strip_suffix('>')?.split_once(" x ")?;
                (Some(length.parse().ok()?), element)
            }
            None => (None, text),
        };
        let found = Self { element, length };
        let is_float = ["half", "bfloat", "float", "double"].contains(&element);
        (is_float || found.bits().is_some()).then_some(found)
    }

    /// Of an integer.
    pub fn bits(&self) -> Option<u32> {
        self.element
            .strip_prefix('i')?
            .parse()
            .ok()
            .filter(|it| *it > 0)
    }

    /// The same shape, with another element.
    pub fn of(&self, element: &'a str) -> Self {
        Self { element, ..*self }
    }

    /// The constant that has `value` in each element.
    pub fn filled(&self, value: impl std::fmt::Display) -> String {
        let Some(length) = self.length else {
            return value.to_string();
        };
        let elements = vec![format!("{} {value}", self.element); length.into()];
        format!("<{}>", elements.join(", "))
    }

    /// As in an intrinsic's name.
    pub fn mangled(&self) -> String {
        let element = match self.element {
            "half" => "f16",
            "bfloat" => "bf16",
            "float" => "f32",
            "double" => "f64",
            integer => integer,
        };
        let length = self.length.map(|it| format!("v{it}"));
        length.unwrap_or_default() + element
    }
}

impl std::fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.length {
            Some(length) => write!(out, "<{length} x {}>", self.element),
            None => out.write_str(self.element),
        }
    }
}
