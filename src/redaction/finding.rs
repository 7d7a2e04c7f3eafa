//! Tells which variables, and which parts of a URL, are secret.

use regex::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

/// What stands in a secret's place.
pub const HIDDEN: &str = "***";

/// A shorter value is a switch or a number, and hiding it everywhere would spoil the rest.
pub const SHORTEST_SECRET: usize = 6;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("valid")
}

pub fn is_secret_name(name: &str) -> bool {
    static SECRET_WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i-u)token|secret|passw|passphrase|credential|authorization|bearer|cookie|webhook",
            r"|(api|access|private|licen[sc]e)key|(^|[_-])(key|auth|pass|pwd|pat|jwt)([_-]|$)"
        ))
    });
    // As MAX_TOKENS and KEY_TYPE are.
    static SIZE_OR_TYPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i-u)^(max|min|num)_|tokeniz",
            r"|_(d?type|size|bits|bytes|len|length|dim|count|width|limit|t)$"
        ))
    });
    SECRET_WORD.is_match(name) && !SIZE_OR_TYPE.is_match(name)
}

/// False for a variable's name, as in `${TOKEN}`, and for what is hidden already.
pub fn is_literal(value: &str) -> bool {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?-u)^\$(\{\w+\}|[A-Z_][A-Z0-9_]*$|\()"));
    !value.is_empty() && !value.contains(HIDDEN) && !REFERENCE.is_match(value)
}

pub fn is_secret_variable(name: &str, value: &str) -> bool {
    value.len() >= SHORTEST_SECRET && !value.contains(HIDDEN) && is_secret_name(name)
}

/// A URL in a text. The ranges are of that text.
pub struct FoundUrl {
    pub whole: Range<usize>,
    /// Without its `@`. None for ssh's bare user, which is no secret.
    pub login: Option<Range<usize>>,
    /// With its `?`.
    pub query: Option<Range<usize>>,
    /// In their order.
    pub secrets: Vec<Range<usize>>,
}

/// A path with a query counts too, since that is how pip names what it could not get.
pub fn urls_in(text: &str) -> impl Iterator<Item = FoundUrl> {
    // The second form of a login is for a password with a slash that nobody has escaped.
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?:(?<scheme>[A-Za-z][A-Za-z0-9+.-]*)://",
            r#"(?:(?<login>[^/\s"]+|[^/\s"@:\[]+:\d*[^/\s"@\d][^\s"@]*)@)?|/)"#,
            r#"(?<path>[^\s"'`<>\\?#]*)(?<query>\?[^\s"'`<>\\#]*)?"#
        ))
    });
    let may_have_one = text.contains("://") || text.contains('?');
    let found = may_have_one.then(|| URL.captures_iter(text));
    found.into_iter().flatten().filter_map(url_of)
}

fn url_of(parts: Captures) -> Option<FoundUrl> {
    static CONDA_TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"conda[^/]*(?:/[^/]+)*?/t/([^/]+)/"));
    let scheme = parts.name("scheme").map(|it| it.as_str());
    let path = parts.name("path")?;
    let is_ssh = scheme.is_some_and(|it| it.ends_with("ssh"));
    let login = parts
        .name("login")
        .filter(|it| !is_ssh || it.as_str().contains(':'));
    let query = parts
        .name("query")
        .filter(|query| scheme.is_some() || query.as_str().contains('='));

    let mut secrets = Vec::new();
    if let Some(login) = login
        && is_literal(secret_of_login(login.as_str()))
    {
        secrets.push(login.range());
    }
    if scheme.is_some()
        && let Some(token) = CONDA_TOKEN.captures(path.as_str()).and_then(|it| it.get(1))
        && is_literal(token.as_str())
    {
        secrets.push(path.start() + token.start()..path.start() + token.end());
    }
    if let Some(query) = query {
        secrets.extend(secrets_of_query(query.as_str(), query.start()));
    }
    Some(FoundUrl {
        whole: parts.get_match().range(),
        login: login.map(|it| it.range()),
        query: query.map(|it| it.range()),
        secrets,
    })
}

/// The password. Where there is none, the user's name is a token.
fn secret_of_login(login: &str) -> &str {
    match login.split_once(':') {
        Some((_, password)) if !password.is_empty() => password,
        _ => login.trim_end_matches(':'),
    }
}

/// Servers give their tokens any name, so each value that is long enough is one.
fn secrets_of_query(query: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| pattern(r"[?&](?:([^&=]*)=)?([^&]*)"));
    PAIR.captures_iter(query).filter_map(move |pair| {
        let value = pair.get(2)?;
        let is_named_so = pair
            .get(1)
            .is_some_and(|name| is_secret_name(name.as_str()));
        let is_secret =
            is_literal(value.as_str()) && (value.len() >= SHORTEST_SECRET || is_named_so);
        is_secret.then(|| start + value.start()..start + value.end())
    })
}

/// The values in `API_TOKEN=…`, `--password …`, a header and curl's login. In code, `KEY` and
/// `token` mean other things.
pub fn assigned_secrets_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        let leads = [
            r"(?:TOKEN|SECRET|PASSWORD|PASSWD|(?:API|ACCESS|SECRET)_?KEY) ?= ?",
            r"(?:-token|-password|-secret|api-key)=",
            concat!(
                r"--(?:[a-z]+[-_])*",
                r"(?:token|password|passwd|secret|(?:api|access|secret)[-_]?key)(?:=| +)"
            ),
            r"Bearer |(?i-u:authorization: (?:basic|token) |(?:-token|api-key): )",
            r#"(?<login> (?:-u|--user) ?["']?[^\s:"']+:)"#,
        ];
        pattern(&format!(
            r#"(?:{})(?:\\?["'])*(?<value>[^\s"'`\\;,(){{}}&]+)"#,
            leads.join("|")
        ))
    });
    // To other programs, `-u` may mean an owner and a group.
    let has_curl = text.contains("curl ");
    let found = ASSIGNMENT
        .captures_iter(text)
        .filter(move |found| has_curl || found.name("login").is_none());
    let values = found.filter_map(|found| found.name("value"));
    let is_secret = |value: &str| {
        let is_number = value.bytes().all(|it| it.is_ascii_digit());
        value.len() >= SHORTEST_SECRET
            && is_literal(value)
            && !value.starts_with('$')
            && !value.starts_with("--")
            && !is_number
    };
    values
        .filter(move |value| is_secret(value.as_str()))
        .map(|value| value.range())
}

/// Every value after a secret's name, however it is spelt. For text that could not be parsed.
pub fn suspected_values_in(text: &str) -> impl Iterator<Item = &str> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"([A-Za-z0-9_-]+)["']?[ \t]*[=:][ \t]*"#));
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\A(?:"+([^"\n]+)|'+([^'\n]+)|([^\s,}"']+))"#));
    let names = NAME
        .captures_iter(text)
        .filter(|found| is_secret_name(&found[1]));
    // Without a bound, many names on one line would take quadratic time.
    let after = |end: usize| &text[end..text.floor_char_boundary(end + 4096)];
    let values = names.filter_map(move |found| VALUE.captures(after(found.get(0)?.end())));
    values.filter_map(|forms| {
        let value = forms.iter().skip(1).flatten().next()?;
        Some(value.as_str().trim_end_matches(['}', ' ']))
    })
}

/// `ranges` are in their order, and do not overlap.
pub fn replace_ranges(
    text: &str,
    ranges: impl IntoIterator<Item = Range<usize>>,
    mut replacement: impl FnMut(&str) -> String,
) -> String {
    let mut changed = String::new();
    let mut copied = 0;
    for range in ranges {
        changed += &text[copied..range.start];
        changed += &replacement(&text[range.clone()]);
        copied = range.end;
    }
    changed + &text[copied..]
}

pub fn with_url_secrets_hidden(text: &str) -> String {
    let secrets = urls_in(text).flat_map(|url| url.secrets);
    replace_ranges(text, secrets, |_| HIDDEN.into())
}

/// With `***` for each secret that its form gives away.
pub fn with_evident_secrets_hidden(text: &str) -> String {
    let text = with_url_secrets_hidden(text);
    replace_ranges(&text, assigned_secrets_in(&text), |_| HIDDEN.into())
}

#[test]
fn a_commands_secret_is_found_however_it_is_passed() {
    for line in [
        "tool --token s3cr3t-value --verbose",
        "tool --hf_token='s3cr3t-value'",
        "wget --http-password \"s3cr3t-value\" URL",
        "curl -H 'Authorization: Bearer s3cr3t-value' -u me:s3cr3t-value URL",
        "curl -H 'PRIVATE-TOKEN: s3cr3t-value' URL",
        "curl -H 'Authorization: token s3cr3t-value' URL",
    ] {
        assert_eq!(
            with_evident_secrets_hidden(line),
            line.replace("s3cr3t-value", HIDDEN)
        );
    }
    for line in [
        "tool --token $HF_TOKEN",
        "tool --password --verbose",
        "tool --max-tokens 100000",
        "id -u me:people",
    ] {
        assert_eq!(with_evident_secrets_hidden(line), line);
    }
}
