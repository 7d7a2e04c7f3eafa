//! Groups clean lines into records: a diagnostic with its include chain, notes and excerpt, or a
//! plain line.

use super::clean::normalized;
use regex::Regex;
use std::sync::LazyLock;

const MAX_CONTEXT_BYTES: usize = 16 << 10;
const MAX_DETAIL_BYTES: usize = 16 << 10;
const MAX_PATH_BYTES: usize = 1 << 10;
const MAX_CHAIN: usize = 200;
/// After this many plain lines, a diagnostic is over.
const MAX_TRAILING_LINES: u32 = 6;
const MAX_CMAKE_LINES: u32 = 30;

const ERROR_WORDS: &str = "(?:fatal |catastrophic |internal compiler |Command line )?error|\
    致命错误|严重错误|错误|嚴重錯誤|錯誤|\
    (?:schwerwiegender )?Fehler|erreur(?: fatale)?|error fatal|erro(?: fatal)?|errore(?: fatale)?|\
    (?:致命的)?エラー|(?:심각한 )?오류|\
    (?:фатальная |критическая )?ошибка|błąd(?: krytyczny)?";
const WARNING_WORDS: &str = "warning|WARNING|Warning|警告|Warnung|avertissement|attention|aviso|\
    경고|предупреждение|ostrzeżenie";
const NOTE_WORDS: &str = "note|remark|附注|附註|注意|Anmerkung|nota|\
    備考|참고|замечание";

macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {
        $(static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&$pattern).expect("valid"));)*
    };
}

patterns! {
    SEVERITY = [
        r"(?:^|: ?|\] )",
        &format!("(?:(?<error>{ERROR_WORDS})|(?<warning>{WARNING_WORDS})|{NOTE_WORDS})"),
        r"(?: [A-Z]+[0-9]+| #[0-9]+(?:-D)?)? ?:(?: |$)",
    ].concat();
    PLACE = r"^(.+?)(?::([0-9]+)(?::[0-9]+)?|\(([0-9]+)(?:,[0-9]+)?\))[: ]*$";
    TOOL_WARNING = concat!(
        r"^(?:CMake (?:Deprecation )?Warning|DEPRECATION:|W: |\[?WARN(?:ING)?[\] :]|\[?W[0-9 ]{4})",
        r"|[A-Za-z]Warning: |\[WARNING\]"
    );
    TOOL_ERROR = concat!(
        r"^(?:CMake Error|nvcc fatal +: |(?:ERROR|Error|FATAL|fatal|E): [^0-9]",
        r"|[A-Za-z]*[A-Z][A-Za-z]* (?:error|ERROR): [^0-9]",
        r"|(?:[A-Za-z0-9_]+\.)*(?:[A-Z][A-Za-z]*(?:Error|Exception)|Exception)(?:: |$))",
        r"|: (?:command )?not found$"
    );
    INCLUDED = concat!(
        r"^(?:In file included from|在包含自|在檔案包含自|(?<outer>from|从)) ",
        r"(?<file>.+?):[0-9]+(?::[0-9]+)?(?: 的文件中)?[:,，] ?$"
    );
    LEAD_IN = concat!(
        r": (?:In (?:instantiation|substitution|function|member|lambda|constructor|static member)",
        r"| +required (?:from|by))"
    );
    EXCERPT = r"^(?:(?:[0-9]+|\+\+\+) ?)?\|(?: |$)";
    CARET = r"^[~ ]*\^[~^ ]*$";
    FRAME = r"^File '.*', line [0-9]+";
    BOUNDARY = concat!(
        r"^(?:FAILED: |Traceback \(|compilation terminated|g?make(?:\[[0-9]+\])?: |ninja: )",
        r"|^[0-9]+ .*errors? (?:generated|detected)"
    );
    PROGRESS = r"^\[ *[0-9]+(?:/[0-9]+|%)\]|[0-9]%(?:[| ]|$)|[━█]";
    CMAKE_END = r"^(?:-- |Call Stack |CMake (?:Error|Warning))";
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Severity {
    Error,
    Warning,
    #[default]
    Plain,
    /// A plain line that ends one compile's output.
    Boundary,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub line: u64,
    pub severity: Severity,
    /// As the log has it.
    pub shown: String,
    /// As rules see it.
    pub text: String,
    /// Where in `text` the message begins, after the place and the severity.
    pub message_start: usize,
    /// The file and the line in it.
    pub place: Option<(String, u64)>,
    /// From the compiled file inwards, without the file in `place`.
    pub chain: Vec<String>,
    /// Notes, excerpts and the lines around.
    pub detail: String,
    /// The plain line right after it.
    pub next_line: Option<String>,
}

/// A record with all that came with it, which is what `context`, `unless` and `when` see.
pub fn context_of(record: &Record) -> String {
    let chain: String = record
        .chain
        .iter()
        .map(|file| format!("\nincluded from {file}"))
        .collect();
    let mut context = format!("{}{chain}{}", record.text, record.detail);
    context.truncate(context.floor_char_boundary(MAX_CONTEXT_BYTES));
    context.shrink_to_fit();
    context
}

impl Record {
    fn plain(line: u64, shown: &str, text: String) -> Self {
        Self {
            line,
            shown: shown.into(),
            text,
            ..Self::default()
        }
    }
}

type Emit<'a> = &'a mut dyn FnMut(Record);

#[derive(Default)]
pub struct Parser {
    /// The diagnostic that is still collecting its notes.
    open: Option<Record>,
    trailing_lines: u32,
    /// A plain line waits for the next: a caret there makes it an excerpt of source.
    held: Option<Record>,
    chain: Vec<String>,
    lead_in: String,
    /// Python quotes a line of source after each frame and warning.
    expects_python_source: bool,
}

fn append(detail: &mut String, separator: char, text: &str) {
    if detail.len() < MAX_DETAIL_BYTES {
        detail.push(separator);
        detail.push_str(text);
    }
}

fn flush(pending: &mut Option<Record>, emit: Emit) {
    if let Some(record) = pending.take() {
        emit(record);
    }
}

/// What makes a line a diagnostic, such as `: error: `.
struct Label {
    /// None for a note.
    severity: Option<Severity>,
    place_end: usize,
    message_start: usize,
}

fn classify(text: &str) -> Option<Label> {
    let marker = SEVERITY
        .find(text)
        .and_then(|found| SEVERITY.captures_at(text, found.start()));
    let start = marker
        .as_ref()
        .map_or(text.len(), |it| it.get_match().start());
    // What comes first on the line decides: a warning may quote an error.
    for (pattern, severity) in [
        (&TOOL_WARNING, Severity::Warning),
        (&TOOL_ERROR, Severity::Error),
    ] {
        if pattern.find(text).is_some_and(|it| it.start() < start) {
            return Some(Label {
                severity: Some(severity),
                place_end: 0,
                message_start: 0,
            });
        }
    }
    let marker = marker?;
    let severity = if marker.name("error").is_some() {
        Some(Severity::Error)
    } else if marker.name("warning").is_some() {
        Some(Severity::Warning)
    } else {
        None
    };
    Some(Label {
        severity,
        place_end: start,
        message_start: marker.get_match().end(),
    })
}

/// The file and the line in `a.cpp:3:9` or `a.cpp(3,9)`.
fn place_in(text: &str) -> Option<(String, u64)> {
    let place = PLACE.captures(text)?;
    let line = place.get(2).or(place.get(3))?.as_str().parse().ok()?;
    Some((place[1].into(), line))
}

impl Parser {
    pub fn feed(&mut self, line: u64, shown: &str, emit: Emit) {
        // Some build systems frame every line with a bar, as compilers frame excerpts.
        let shown = shown
            .strip_prefix("| ")
            .filter(|rest| classify(rest).is_some())
            .unwrap_or(shown);
        if shown.is_empty() {
            return;
        }
        let text = normalized(shown);
        // Progress may come in the middle of anything, and interrupts nothing.
        if PROGRESS.is_match(&text) && !EXCERPT.is_match(&text) && classify(&text).is_none() {
            return emit(Record::plain(line, shown, text.into()));
        }
        let after_frame = std::mem::take(&mut self.expects_python_source);
        if CARET.is_match(&text) {
            self.held = None;
            return;
        }
        flush(&mut self.held, emit);
        if EXCERPT.is_match(&text) {
            return self.add_detail(&text);
        }
        // Testing is far quicker than capturing, and most lines do not match.
        if INCLUDED.is_match(&text)
            && let Some(included) = INCLUDED.captures(&text)
        {
            // clang lists the outermost file first, gcc last.
            let at = if included.name("outer").is_some() {
                0
            } else {
                self.chain.len()
            };
            if self.chain.len() < MAX_CHAIN && text.len() < MAX_PATH_BYTES {
                self.chain.insert(at, included["file"].into());
            }
            return;
        }
        let mut record = Record::plain(line, shown, text.into());
        if let Some(label) = classify(&record.text) {
            let Some(severity) = label.severity else {
                self.chain.clear();
                return self.add_detail(&record.text);
            };
            record.severity = severity;
            record.message_start = label.message_start;
            record.place = place_in(&record.text[..label.place_end]);
            return self.begin(record, emit);
        }
        let is_python_source =
            after_frame && !BOUNDARY.is_match(&record.text) && record.text.contains(['(', '=']);
        if LEAD_IN.is_match(&record.text) {
            append(&mut self.lead_in, '\n', &record.text);
        } else if FRAME.is_match(&record.text) {
            flush(&mut self.open, emit);
            self.expects_python_source = true;
            append(&mut self.lead_in, '\n', &record.text);
        } else if is_python_source {
            append(&mut self.lead_in, '\n', &record.text);
        } else {
            self.plain(record, emit);
        }
    }

    fn begin(&mut self, mut record: Record, emit: Emit) {
        flush(&mut self.open, emit);
        record.chain = std::mem::take(&mut self.chain);
        record.detail = std::mem::take(&mut self.lead_in);
        self.expects_python_source =
            record.severity == Severity::Warning && record.text.contains(".py:");
        self.trailing_lines = 0;
        self.open = Some(record);
    }

    fn add_detail(&mut self, text: &str) {
        self.trailing_lines = 0;
        if let Some(open) = &mut self.open {
            append(&mut open.detail, '\n', text);
        }
    }

    fn plain(&mut self, record: Record, emit: Emit) {
        if BOUNDARY.is_match(&record.text) {
            self.finish(emit);
            return emit(Record {
                severity: Severity::Boundary,
                ..record
            });
        }
        self.trailing_lines += 1;
        if let Some(open) = &mut self.open {
            let is_cmake = open.text.starts_with("CMake ");
            let goes_on = if is_cmake {
                self.trailing_lines <= MAX_CMAKE_LINES && !CMAKE_END.is_match(&record.text)
            } else {
                open.message_start == open.text.len()
            };
            if goes_on {
                append(&mut open.text, ' ', &record.text);
                if self.trailing_lines <= 2 {
                    append(&mut open.shown, ' ', &record.shown);
                }
                return;
            }
            if open.line + 1 == record.line {
                open.next_line = Some(record.text.clone());
            }
            append(&mut open.detail, '\n', &record.text);
            if is_cmake || self.trailing_lines >= MAX_TRAILING_LINES {
                flush(&mut self.open, emit);
            }
        }
        self.held = Some(record);
    }

    pub fn finish(&mut self, emit: Emit) {
        flush(&mut self.open, emit);
        flush(&mut self.held, emit);
        self.chain.clear();
        self.lead_in.clear();
    }
}
