//! Takes off a line what terminals, pip, CI systems and forums put on it.

use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"\x1b\[[0-9;?]*[ -/]*[@-~]",
        r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)",
        r"\x1b[()][A-Z0-9]",
        // Colours whose escape character a paste has spelt out, replaced or lost.
        r"(?:\^\[|\\x1b|\\033|\\e|\x{fffd}|␛)\[[0-9;]*[mK]",
        r"\[[0-9;]+m(?:\[K)?|\[m\[K",
        r"[\x00-\x08\x0b-\x1f\x7f\x{feff}\x{fffd}\x{200b}]",
    ];
    Regex::new(&forms.join("|")).expect("valid")
});

static PREFIXES: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?";
    let time = format!(r"(?:[0-9]{{4}}[-/][0-9]{{2}}[-/][0-9]{{2}}[T ])?{clock}");
    let forms = [
        // Indentation, quoting, and the frames of pip and uv.
        r"[\s>│┃×]|[╰├]─[>▶]|&gt;|&nbsp;",
        &format!(r"\[{time}\]:?|{time}:?(?:\s|$)|\[\s*[0-9]+(?:\.[0-9]+s?|s)\]"),
        // GitHub's job and step columns, and its markers; GitLab's stream marker.
        &format!(r"[^\t]+\t[^\t]+\t{time}|##\[[a-z]+\]|[0-9]{{2}}[OE][ +]"),
        // docker build, with and without the step's number.
        r"#[0-9]+(?:\s|$)|[0-9]+\.[0-9]{1,3}(?:\s|$)",
        // Compose, and Cloud Build.
        r#"[a-z][\w.-]*[-_][0-9]+\s+\||Step #[0-9]+(?: - "[^"]*")?:"#,
        // torchrun, and Ray.
        r"\[(?:rank|default)[0-9]+\]:|\([\w:. ]+ pid=[0-9]+[^)]*\)",
        // srun, MSBuild, pytest, uv -v, CMake Tools.
        r"[0-9]+:\s|[0-9]+>|E {2}|DEBUG\s|\[(?:build|cmake)\]",
    ];
    Regex::new(&format!("^(?:{})+", forms.join("|"))).expect("valid")
});

pub fn clean(line: &str) -> Cow<'_, str> {
    fn bare(line: &str) -> &str {
        let start = PREFIXES.find(line).map_or(0, |prefix| prefix.end());
        line[start..].trim_end()
    }
    match ESCAPES.replace_all(line, "") {
        Cow::Borrowed(line) => bare(line).into(),
        Cow::Owned(line) => bare(&line).to_string().into(),
    }
}

/// One spelling of quotes, colons and spaces, so that a rule needs only that one.
pub fn normalized(line: &str) -> Cow<'_, str> {
    if line.is_ascii() && memchr::memchr3(b'"', b'`', b'&', line.as_bytes()).is_none() {
        return line.into();
    }
    let line = line
        .replace("&#39;", "'")
        .replace("&quot;", "'")
        .replace("&lt;", "<")
        .replace("&gt;", ">");
    let line = line
        .replace("«\u{a0}", "'")
        .replace("\u{a0}»", "'")
        .replace("« ", "'")
        .replace(" »", "'");
    let line = line.replace(
        ['‘', '’', '“', '”', '„', '«', '»', '"', '`', '「', '」'],
        "'",
    );
    line.replace('\u{a0}', " ")
        .replace("： ", ": ")
        .replace('：', ": ")
        .into()
}
