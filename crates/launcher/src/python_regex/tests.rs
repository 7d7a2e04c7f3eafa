//! Compares with the real Python's `re`.

use super::{BytesPattern, Pattern};
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

fn ask_python(question: &Value) -> Vec<Value> {
    let mut python = Command::new("python3")
        .args(["-c", include_str!("oracle.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = python.stdin.take().unwrap();
    input.write_all(question.to_string().as_bytes()).unwrap();
    drop(input);
    serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap()
}

fn as_text(pattern: &str, template: &str, subjects: &[&str]) -> anyhow::Result<Vec<Value>> {
    let pattern = Pattern::new(pattern)?;
    pattern.check_template(template)?;
    let mut answers = Vec::new();
    for subject in subjects {
        let expanded = pattern.expand_full_match(subject, template)?;
        assert_eq!(pattern.is_full_match(subject)?, expanded.is_some());
        answers.push(json!([pattern.is_match(subject)?, expanded]));
    }
    Ok(answers)
}

fn as_bytes(pattern: &str, template: &str, subjects: &[&str]) -> anyhow::Result<Vec<Value>> {
    let pattern = BytesPattern::new(pattern)?;
    let mut answers = Vec::new();
    for subject in subjects {
        let replaced = pattern.replace_all(subject.as_bytes(), template)?;
        answers.push(hex::encode(replaced).into());
    }
    Ok(answers)
}

fn difference(ours: anyhow::Result<Vec<Value>>, its: &Value, subjects: &[&str]) -> Option<String> {
    match (ours, its.as_array()) {
        (Err(_), None) => None,
        (Err(error), Some(_)) => Some(format!("only we refuse it: {error:#}")),
        (Ok(_), None) => Some("only Python refuses it".into()),
        (Ok(ours), Some(its)) => {
            let at = (0..subjects.len()).find(|at| ours[*at] != its[*at])?;
            Some(format!("{:?}: {} for {}", subjects[at], ours[at], its[at]))
        }
    }
}

/// Returns how many cases it compared.
fn compare(cases: &[(&str, &str)], folders: &[String], subjects: &[&str]) -> usize {
    let answers = ask_python(&json!({"cases": cases, "folders": folders, "subjects": subjects}));
    let mut differences = Vec::new();
    for answer in &answers {
        let pattern = answer["pattern"].as_str().unwrap();
        let template = answer["template"].as_str().unwrap();
        for (kind, ours) in [
            ("text", as_text(pattern, template, subjects)),
            ("bytes", as_bytes(pattern, template, subjects)),
        ] {
            if let Some(difference) = difference(ours, &answer[kind], subjects) {
                differences.push(format!("{kind} `{pattern}` `{template}` {difference}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    answers.len()
}

#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "", "a", "A", "b", "ab", "aa", "aab", "abab", "aA", "a\n", "a\nb\n", "\n", "a\r\n", "a b", " ",
    "a{", "a{}", "a{,2}", "a{1", "a{ 1}", "[", "]", "a]", "&", "-", "~", "^", "<a>", "\\", "#", ":",
    "\0", "\x08", "\x0b", "\x1c", "1", "_", "k", "i", "s", "é", "É", "aé", "é é", "éÉ", "中文", "٣",
    "²", "e\u{301}", "\u{a0}", "\u{85}", "\u{130}", "\u{131}", "\u{17f}", "\u{212a}", "ÿ", "ς",
];

#[test]
fn odd_syntax_means_what_it_does_in_python() {
    #[rustfmt::skip]
    let patterns = [
        "", r"a\Z", "a$", "^a", "(?m)^", "(?m)$", "$", r"\Aa", r"a$\n", ".", "(?s).", ".+", "a|",
        "(?P<x>a)(?P=x)", r"(a)\1", r"(?i)(a)\1", r"(?i)(é)\1", r"(a)?\1b", r"(a)\10", r"(a\1)",
        "a{,2}", "a{,}", "a{", "a{}", "a{1", "a{ 1}", "a{2}", "a{1,}?", "a{2,1}", "{1}", "a{0}",
        "a{99999999999}", "a**", "a*?", "a*+a", "(?>a*)b", "*a", "^*", r"\b+", "(?=a)*", "(?:)+",
        "[[]", "[]]", "[^]]", "[a&&b]", "[+--]", "[a~~b]", "[a||b]", "[[:alpha:]]", "[a-]", "[-a]",
        r"[\w-]", r"[\w-a]", "[b-a]", "[]", r"[\b]", r"[\0]", r"[\1]", r"[\8]", r"[\A]", r"[^\W\d]",
        r"[^\s\S]", r"(?<![^\s\S])", r"[\x80-\xff]+", r"\xc3\xa9", r"\xe9", r"\u00e9", r"\xf", "é",
        "é+", "[é]", "[^é]", "[à-ü]", r"\é", r"\<a\>", r"\0", r"\141", r"\08", r"\400", r"\v",
        r"\h", r"\p{L}", r"\x{61}", r"\e", r"\G", r"\K", r"\-", r"\#", "\\", r"\w", r"\W", r"\w+",
        r"\d", r"\D", r"\s", r"\S", r"\b", r"\B", r"\ba\b", r"(?a)\w", r"(?a)\b", r"(?a)\s",
        r"(?a:\w)", r"(?u)\w", "(?au)a", "(?i)a", "(?i)É", "(?i)[^a]", "(?i)[a-z]", "(?ai)[a-z]",
        "(?i)\u{212a}", "(?i)\u{131}", "(?i)i", "(?i)σ", r"(?i)\W", r"(?i)[^\W]", "(?i:a)a",
        "(?i)a(?-i:a)", "(?-i)a", "(?i-i:a)", "(?z)", "(?x) a b # c", r"(?x)a\ b", "(?x)[ #]",
        "(?x)a #\n +", "(?x)a{ 1}", "(?x: a )b", "a(?#b)+", "(?#", "(?<x>a)", "(?P<1>a)",
        "(?P<x>a)(?P<x>b)", "(?P=x)", "(", ")", "(?", "(?<=a)b", "(?<!a)b", "(?<=a|bb)", "(?<=a*)",
        "(?<=a|é)", r"(?<=\w)", r"(?<=(a)\1)", r"(a)(?<=\1)",
        "(?=a)", "(?!a)", "(?!)", "(a)?(?(1)b|A)", "(a)?(?(1)b)", "(?(1)a)",
        "(?P<x>a)?(?(x)|b)", "(a)(?(1)a|b|c)", "a*", "|a", "a??", "(|a)*", "(a|)*", "(a*)*",
    ];
    let cases: Vec<_> = patterns.iter().map(|it| (*it, r"<\g<0>>")).collect();
    compare(&cases, &[], SUBJECTS);
}

#[test]
fn replacements_mean_what_they_do_in_python() {
    #[rustfmt::skip]
    let templates = [
        r"\1\2", r"\g<1>0", r"\g<x>", r"\g<y>", r"\g<3>", r"\3", r"\10", r"\g", r"\g<", r"\g<>",
        r"\0", r"\012", r"\101", r"\351", r"\400", r"\18", r"\n\t\b\\", r"\.", r"\é", r"\q",
        r"\x41", "\\", "$1 ${x} $$", "é",
    ];
    let cases: Vec<_> = templates.iter().map(|it| ("(a)(?P<x>b)?", *it)).collect();
    compare(&cases, &[], SUBJECTS);
}

#[test]
fn groups_in_loops_capture_what_they_do_in_python() {
    let bodies = ["a", "a*", "a*?", "a|", "|a", "a|b", "a?b?", "(a)|b", r"\b"];
    let repeats = ["", "?", "??", "*", "*?", "+", "+?", "{2}", "{2,}"];
    let mut patterns = Vec::new();
    for body in bodies {
        for repeat in repeats {
            for tail in ["()", "(a*)", "(b)"] {
                patterns.push(format!("({body}){repeat}{tail}"));
            }
        }
    }
    let cases: Vec<_> = patterns.iter().map(|it| (&**it, r"<\1,\2>")).collect();
    compare(&cases, &[], &["", "a", "b", "aa", "ab", "aab", "baba"]);
}

#[test]
fn shipped_patterns_mean_what_they_do_in_python() {
    let folder = |name| format!("{}/../../{name}", env!("CARGO_MANIFEST_DIR"));
    #[rustfmt::skip]
    let subjects = [
        "a/b.cu", "a.cuh\n", "é.py", "a.cux", "--offload-arch=gfx906", "-std=c++14", "-std=c++17",
        "--std=gnu++0x", "--fmad=false", "-Xcompiler=-fPIC", "-Xcompiler=-a,-b", "-Xcompiler",
        "-gencode", "-gencode=arch=compute_70,code=sm_70", "--use_fast_math", "-lineinfo", "-O3",
        "--expt-relaxed-constexpr", "-maxrregcount=64", "-Xptxas", "-arch=sm_80", "--threads",
        "float2 operator+(float2 a, float2 b); a.operator+(int2 b); // é",
        "THCState *state = at::globalContext().lazyInitCUDA();\n globalContext().lazyInitCUDA();",
        "AT_DISPATCH_ALL_TYPES_AND_HALF (x.type(), AT_DISPATCH_ALL_TYPES_AND_HALF_AND_COMPLEX(",
        "IntList a; éIntList x.type().is_variable() at::max_values( torch::jit::RegisterOperators",
        "k << <a, b >> > (c); operator<< <T>>>(a); k<<<1,\r\n2>>>(d)",
        "np.int np.int32 numpy.float) np.bool.x",
    ];
    assert!(compare(&[], &[folder("rules"), folder("recipes")], &subjects) > 30);
}

#[test]
fn a_global_flag_holds_for_what_precedes_it_as_before_python_3_11() {
    assert!(Pattern::new("a(?i)b").unwrap().is_match("AB").unwrap());
}

#[test]
fn a_file_may_be_large_and_in_any_encoding() {
    let mut file = b"\xd6\xd0 ".repeat(400_000);
    file.extend(b"\xffold");
    let pattern = BytesPattern::new(r"(?<!x)(.)\bold").unwrap();
    let replaced = pattern.replace_all(&file, r"\1new").unwrap();
    assert!(replaced.ends_with(b"\xd6\xd0 \xffnew"));
}

#[test]
fn a_refusal_names_its_cause() {
    for (pattern, cause) in [
        ("*.cpp", "`*.cpp`: nothing to repeat at position 0"),
        (r"\N{DASH}", r"\N{...}"),
        ("(?L)a", "locale"),
        ("(a*?){,2}", "can match nothing"),
        (&"(".repeat(10_000), "nested too deeply"),
    ] {
        let error = format!("{:#}", Pattern::new(pattern).err().unwrap());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn random_patterns_mean_what_they_do_in_python() {
    #[rustfmt::skip]
    let tokens = [
        "a", "a", "b", "b", "A", ".", r"\w", r"\s", "[^a]", "[ab]", "(", "(", "(?:", ")", ")", ")",
        "|", "*", "+", "?", "*?", "{2}", "^", "$", r"\b", r"\B", r"\Z", r"\1", "(?=", "(?!", "(?<=",
        "(?i:", "(?m:", "(a)", "(a|ab)", "(b*)",
    ];
    let mut state = 1_u64;
    let mut token = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        tokens[(state >> 33) as usize % tokens.len()]
    };
    let patterns: Vec<String> = (0..2_000)
        .map(|number| (0..3 + number % 6).map(|_| token()).collect())
        .collect();
    let mut cases = Vec::new();
    for pattern in &patterns {
        cases.extend([(&**pattern, r"<\g<0>>"), (&**pattern, r"<\1>")]);
    }
    compare(
        &cases,
        &[],
        &["", "a", "ab", "aab", "bA b\n", "abab", "a\nbb"],
    );
}
