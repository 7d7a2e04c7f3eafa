use super::*;
use crate::rules::{Language, OTHER, Role};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::load(Language::En).unwrap());

fn kinds(log: &str) -> Vec<String> {
    diagnose_text(&RULES, log)
        .into_iter()
        .map(|finding| finding.kind)
        .collect()
}

#[test]
fn every_signature_explains_its_sample() {
    for kind in &RULES.kinds {
        for signature in &kind.signatures {
            let sample = &signature.sample;
            let text: Vec<_> = sample
                .lines()
                .map(|line| clean::normalized(line.trim()).into_owned())
                .collect();
            let matches = text
                .iter()
                .chain([&text.join(" ")])
                .any(|line| signature.pattern.is_match(line));
            assert!(matches, "{}: the pattern misses\n{sample}", kind.name);
            let expected = match signature.role {
                Role::Cause | Role::Hint => vec![kind.name.as_str()],
                Role::Consequence => vec![OTHER],
                Role::Harmless | Role::Success => vec![],
            };
            assert_eq!(kinds(sample), expected, "{sample}");
        }
    }
}

#[test]
fn every_case_is_chosen_for_its_sample_in_both_languages() {
    let chinese = Rules::load(Language::Zh).unwrap();
    let mut wrong = Vec::new();
    for (kind, translated) in RULES.kinds.iter().zip(&chinese.kinds) {
        for (case, in_chinese) in kind.cases.iter().zip(&translated.cases) {
            if case.sample.is_empty() {
                continue;
            }
            for (rules, case) in [(&*RULES, case), (&chinese, in_chinese)] {
                let found = diagnose_text(rules, &case.sample)
                    .into_iter()
                    .next()
                    .unwrap_or_default();
                if found.kind != kind.name
                    || case.advice_in(&found.situation).as_ref() != Some(&found.fix)
                {
                    wrong.push(format!(
                        "{} as {}: {}\n  {:.60}",
                        kind.name, found.kind, case.sample, found.fix
                    ));
                    break;
                }
            }
        }
        assert!(
            translated.cases.iter().all(|case| !case.cure.is_ascii()),
            "{} lacks some Chinese",
            kind.name
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_logs_words_stay_text_in_a_command() {
    let log =
        "ImportError: /a$(id);/libops.so: cannot enable executable stack as shared object requires";
    assert!(
        diagnose_text(&RULES, log)[0]
            .fix
            .contains("--clear-execstack '/a$(id);/libops.so'`")
    );
}

#[test]
fn carriage_returns_alone_end_lines() {
    assert_eq!(
        shown(diagnose_text(&RULES, &CASCADE.replace('\n', "\r"))),
        shown(diagnose_text(&RULES, CASCADE))
    );
}

/// Cut down from what hipcc prints for header-shims/rocm-thrust/proof.hip; the third error is
/// written.
const CASCADE: &str = include_str!("cascade.log");

fn samples() -> Vec<&'static str> {
    RULES
        .kinds
        .iter()
        .flat_map(|kind| &kind.signatures)
        .map(|it| it.sample.as_str())
        .chain([CASCADE])
        .collect()
}

fn from_bytes(log: &[u8]) -> crate::error::Result<Vec<Finding>> {
    let text = decode(log, encoding_rs::UTF_8, "the log")?;
    Ok(diagnose(&RULES, text)?)
}

#[test]
fn a_cascade_is_one_finding_with_its_chain() {
    let [finding] = &diagnose_text(&RULES, &CASCADE.repeat(2))[..] else {
        panic!("not one finding")
    };
    assert_eq!(
        (finding.kind.as_str(), finding.line, finding.count),
        ("vector-type-redefinition", 6, 3)
    );
    assert_eq!(
        finding.short_chain(),
        ["proof.hip", "/opt/dtk/cuda/include/thrust/complex.h"]
    );
}

#[test]
fn gcc_lists_its_chain_the_other_way_round() {
    let log = "In file included from b.h:1,\n                 from a.cpp:2:\n\
               c.h:3:1: fatal error: cuda.h: No such file or directory";
    assert_eq!(
        diagnose_text(&RULES, log)[0].include_chain,
        ["a.cpp", "b.h", "c.h"]
    );
}

#[test]
fn a_kind_is_known_in_every_compilers_wording() {
    for (kind, log) in [
        (
            "cuda-header-missing",
            "a.cpp:1:10: 致命错误：cuda_fp16.h：没有那个文件或目录",
        ),
        (
            "cuda-header-missing",
            "a.cpp:1:10: schwerwiegender Fehler: cublas_v2.h: Datei oder Verzeichnis nicht \
             gefunden",
        ),
        (
            "rocm-header-missing",
            "C:\\x\\a.cpp(3): fatal error C1083: Cannot open include file: 'hip/hip_runtime.h': \
             No such file",
        ),
        (
            "dependency-header-missing",
            "a.cu(3): catastrophic error: cannot open source file \"glm/glm.hpp\"",
        ),
        (
            "torch-api-drift",
            "a.cpp:9:3: 错误：‘AT_CHECK’在此作用域中尚未声明",
        ),
        (
            "torch-api-drift",
            "a.cpp(9): error C3861: “AT_CHECK”: 找不到标识符",
        ),
        (
            "std-include-missing",
            "a.cu(4): error: identifier \"FLT_MAX\" is undefined",
        ),
        (
            "std-include-missing",
            "a.cpp(4,2): error C2039: 'numeric_limits': is not a member of 'std'",
        ),
        (
            "std-include-missing",
            "a.cpp:4:1: erreur: « uint32_t » ne nomme pas un type",
        ),
        (
            "atomic-overload",
            "a.cu(4): error: no instance of overloaded function \"atomicAdd\" matches the \
             argument list",
        ),
        (
            "cuda-header-missing",
            "C:\\projects\\lab\\extensions\\ops\\a.cpp(3): fatal error C1083: Cannot open incl\n\
             ude file: 'cuda.h'",
        ),
        (
            "half-conversion-disabled",
            "a.hip:5:1: error: assigning to 'half' (aka '__half') from incompatible type 'float'",
        ),
        (
            "extension-fell-back",
            "a.py:3: UserWarning: Failed to load custom C++ ops.\n\
             NameError: name '_C' is not defined",
        ),
        (
            "python-env-drift",
            "Setting up PyTorch plugin \"a\"... Failed!\n\
             RuntimeError: Ninja is required to load C++",
        ),
        (
            "other",
            "ModuleNotFoundError: No module named 'myproject.utils'",
        ),
        (
            "other",
            "a.hip:4:3: error: use of undeclared identifier '__shfl_dwon_sync'",
        ),
        (
            "other",
            "a.hip:4:3: error: use of undeclared identifier 'threadIdy'; did you mean 'threadIdx'?",
        ),
        (
            "other",
            "a.cpp:4:3: error: redefinition of ‘float4 operator+(float4, float4)’",
        ),
    ] {
        assert_eq!(kinds(log), [kind], "{log}");
    }
}

#[test]
fn what_only_quotes_or_resembles_an_error_is_none() {
    for log in [
        "a.cpp:3:9: warning: unused variable\n  puts(\"No space left on device\");\n        ^",
        "a.cpp:3:9: warning: unused variable\n    3 |   puts(\"error: invalid device function\");",
        "x.py:13: UserWarning: Failed to load: libtorch_cuda.so: cannot open shared object \
         file\n  warn(f\"Error: {e}\")",
        "CMake Warning at a.txt:1 (find_package):\n  Could not find a package configuration file \
         provided by \"MKL\"",
        "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)",
        "g++ -Werror=return-type -c error.cpp -o error.o\nmax error: 1.2e-07\nerror: 0.0001",
        "objdump: libm.a: file format not recognized",
        "/usr/bin/ld: cannot find -laio\nSuccessfully built tiny",
        "ERROR: could not read the cache\nSuccessfully built tiny",
        "get hyhal driver version error!\n\
         fatal: not a git repository (or any of the parent directories): .git",
    ] {
        assert_eq!(kinds(log), [""; 0], "{log}");
    }
}

#[test]
fn a_full_disk_comes_before_what_it_broke() {
    assert_eq!(
        kinds("ld: x.o: file format not recognized\nas: No space left on device"),
        ["disk-full", "link-error"]
    );
}

#[test]
fn an_error_at_the_end_of_a_huge_line_is_found() {
    assert_eq!(
        kinds(&format!("{} No space left on device", "x".repeat(3 << 20))),
        ["disk-full"]
    );
}

const PREFIXES: [&str; 12] = [
    "      ",
    "> > ",
    "  │ ",
    "#12 34.56 ",
    "10.47 ",
    "2026-03-04T05:06:07.1234567Z ",
    "[2026-03-04T05:06:07.123Z] ",
    "13:06:25  ",
    "build (linux)\tCompile\t2026-03-04T05:06:07.1234567Z ",
    "[rank0]: ",
    "builder_1  | ",
    " 45%|████▌     | 9/20\r",
];

#[derive(Clone, Debug)]
struct Form {
    prefixes: Vec<&'static str>,
    colour: bool,
    crlf: bool,
    stray_bytes: bool,
    encoding: &'static str,
}

fn forms() -> impl Strategy<Value = Form> {
    let encodings = select(&["utf-8", "utf-8 with a mark", "utf-16le", "utf-16be"][..]);
    (
        vec(select(&PREFIXES[..]), 0..3),
        any::<[bool; 3]>(),
        encodings,
    )
        .prop_map(|(prefixes, [colour, crlf, stray_bytes], encoding)| Form {
            prefixes,
            colour,
            crlf,
            stray_bytes,
            encoding,
        })
}

fn saved(log: &str, form: &Form) -> Vec<u8> {
    let dress = |line: &str| {
        let mut line = line.to_string();
        if form.colour {
            let red = line.replace("error:", "\x1b[0;1;31merror:\x1b[0m");
            line = format!("\x1b[1m{red}\x1b[m\x1b[K");
        }
        let ending = if form.crlf { "\r\n" } else { "\n" };
        format!("{}{line}{ending}", form.prefixes.concat())
    };
    let text: String = log.lines().map(dress).collect();
    let marked = format!("\u{feff}{text}");
    match form.encoding {
        "utf-16le" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "utf-8 with a mark" => marked.into_bytes(),
        _ if form.stray_bytes => text
            .split_inclusive('\n')
            .flat_map(|line| [b"\x80\xff", line.as_bytes()].concat())
            .collect(),
        _ => text.into_bytes(),
    }
}

fn shown(findings: Vec<Finding>) -> serde_json::Value {
    serde_json::to_value(findings).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(906),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn the_form_of_a_log_changes_no_finding(log in select(samples()), form in forms()) {
        let of_saved = from_bytes(&saved(log, &form)).unwrap();
        prop_assert_eq!(shown(of_saved), shown(diagnose_text(&RULES, log)));
    }

    #[test]
    fn ninjas_lines_and_cut_off_ends_change_no_kind(
        log in select(samples()),
        start in 0..60_usize,
        end in 0..60_usize,
    ) {
        let noise =
            "[3/9] /opt/dtk/bin/hipcc -I/usr/include -Werror=format -c other.hip -o other.o\n";
        let interleaved = log.trim_end().replace('\n', &format!("\n{noise}"));
        let framed = format!("{}{noise}{interleaved}\n{noise}{}", &noise[start..], &noise[..end]);
        prop_assert_eq!(kinds(&framed), kinds(log));
    }

    #[test]
    fn no_bytes_make_the_reader_panic(
        pieces in vec((select(samples()), any::<[Index; 2]>(), vec(any::<u8>(), 0..8)), 0..8),
    ) {
        let mut log = Vec::new();
        for (sample, [from, to], bytes) in pieces {
            let rest = &sample.as_bytes()[from.index(sample.len())..];
            log.extend([&rest[..=to.index(rest.len())], &bytes].concat());
        }
        for finding in from_bytes(&log).unwrap_or_default() {
            prop_assert!(finding.count > 0 && finding.short_chain().len() <= 3);
        }
    }
}
