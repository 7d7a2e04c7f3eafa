//! tests/cuda has the programs that hold the stage against the real compiler.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::source::READS;
use super::*;

const KERNEL: &str = "__attribute__((global)) void kernel(unsigned r, unsigned* p) {";
const ADD: &str = r#"asm("add.u32 %0, %0, 1;" : "+r"(r));"#;

fn options(messages: &str) -> Options<'_> {
    Options {
        is_users: &|file| !file.starts_with("/hip/"),
        is_for_device: true,
        lanes: 32,
        messages,
    }
}

fn text_with(source: &str, options: &Options) -> Option<String> {
    let text = translate(format!("# 1 \"a.cu\"\n{source}").as_bytes(), options).text?;
    Some(
        String::from_utf8(text)
            .unwrap()
            .split_once('\n')
            .unwrap()
            .1
            .to_owned(),
    )
}

fn in_kernel(statements: &str) -> Option<String> {
    text_with(&format!("{KERNEL}\n{statements}\n}}"), &options(""))
}

fn lines_in(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

#[test]
fn other_assembly_stays() {
    for statement in [
        r#"asm volatile("" ::: "memory");"#,
        r#"asm("v_nop");"#,
        r#"asm volatile("" : "+v"(r));"#,
        r#"asm("again: s_sleep 1 \n v_mov_b32 %[to], 1" : [to] "=v"(r));"#,
        r#"asm volatile("; a comment of AMD's");"#,
        r#"int renamed(int) asm("other.name");"#,
        r#"const char* text = R"(asm("trap;");)";"#,
    ] {
        assert_eq!(in_kernel(statement), None, "{statement}");
    }
    let of_host = r#"namespace a { asm(".text"); void f(int n) { asm("rdtsc" : "=a"(n)); } }"#;
    assert_eq!(text_with(of_host, &options("")), None);
}

#[test]
fn what_has_no_translation_becomes_a_stop_with_its_reason() {
    for (ptx, reason) in [
        (
            "wgmma.fence.sync.aligned;",
            "tensor cores of a newer NVIDIA card. The source may have",
        ),
        (
            "cp.async.bulk.commit_group;",
            "-arch=sm_80, or with TORCH_CUDA_ARCH_LIST=8.0",
        ),
        ("mov.u32 %0, %%clusterid.x;", "-arch=sm_80"),
        (
            "mbarrier.arrive.shared::cluster.b64 _, [%0];",
            "needs clusters",
        ),
        ("bar.arrive 1;", "does not have the types and operands"),
        (
            "add.u32.twice %0, %0, 1;",
            "add.u32.twice has no translation",
        ),
        ("ld.param.u32 %0, [%0];", "has no translation with .param"),
        ("add.u32 %0, 1;", "has 1 sources here, and is known with 2"),
        ("mov.u32 %0, %%smid;", "%smid has no translation"),
        ("bra elsewhere;", "a jump out of its statement"),
        ("rdtsc", "this is not PTX that can be read: rdtsc"),
    ] {
        let text = in_kernel(&format!(r#"asm("{ptx}" : "+r"(r));"#)).unwrap();
        let message = text.split_once(crate::LEAD).expect(ptx).1;
        assert!(
            message.contains(reason) && message.contains("PTX"),
            "{text}"
        );
    }
}

#[test]
fn the_warps_instructions_stop_under_64_lanes() {
    let options = Options {
        lanes: 64,
        ..options("")
    };
    let stops = |statement: &str| {
        let text = text_with(&format!("{KERNEL} {statement} }}"), &options);
        text.unwrap().contains("Build with --lanes 32")
    };
    assert!(stops(r#"asm("mov.u32 %0, %laneid;" : "=r"(r));"#));
    assert!(stops(
        r#"asm("shfl.sync.up.b32 %0, %0, 1, 0, -1;" : "+r"(r));"#
    ));
    assert!(!stops(ADD));
}

#[test]
fn the_hosts_pass_translates_only_what_it_has_refused() {
    let source = format!("{KERNEL}\n{ADD}\n{ADD}\n}}");
    let for_host = |messages| {
        text_with(
            &source,
            &Options {
                is_for_device: false,
                ..options(messages)
            },
        )
    };
    assert_eq!(for_host(""), None);
    let text = for_host("a.cu:3:28: error: invalid output constraint '+r' in asm").unwrap();
    assert_eq!(
        text.lines().map(|it| it == ADD).collect::<Vec<_>>(),
        [false, true, false, false]
    );
}

#[test]
fn markers_give_the_places_and_other_files_are_copied() {
    let of_hip = format!("# 1 \"/hip/a.h\" 1\r\n{KERNEL} {ADD} }}\n#pragma unroll\n");
    let own = format!(
        "# 7 \"\\346\\272\\220 a.cu\" 2\r\n{KERNEL}\r\n  asm(\"not.b32 %0, %0;\"\n\
         # 30 \"\\346\\272\\220 a.cu\"\n : \"+r\"(r));\r\n{ADD} }}\n"
    );
    let source = [b"\xef\xbb\xbf\"\xff\"\n", of_hip.as_bytes(), own.as_bytes()].concat();
    let translation = translate(&source, &options(""));
    let places: Vec<_> = translation.ptx.iter().map(ToString::to_string).collect();
    assert_eq!(places, ["源 a.cu:8:3", "源 a.cu:31:1"]);
    assert!(
        translation
            .diff
            .contains("@@ -31 +31 @@\n-asm(\"add.u32 %0, %0, 1;\" : \"+r\"(r))\n+do {")
    );
    let text = translation.text.unwrap();
    assert!(text.starts_with(&source[..source.len() - own.len()]));
    assert!(String::from_utf8_lossy(&text).contains("\n# 30 \""));
    assert_eq!(lines_in(&text), lines_in(&source));
    assert!(translate(&text, &options("")).text.is_none());
}

#[test]
fn valid_source_is_left_alone() {
    for source in [
        "friend S& operator<< <T>(S&, A<B<C<T>>>(x));",
        "k<A<B>><<<1, 2>>>(3);",
        "#pragma unroll 4\nfor (;;);\n#pragma nounroll\ndo; while (0);",
        "static alignas(16) int a; T::Sum b;",
    ] {
        assert_eq!(in_kernel(source), None, "{source}");
    }
}

#[test]
fn a_shared_object_stays_refused_where_a_reference_would_differ() {
    let messages = "a.cu:2:27: error: initialization is not supported for __shared__ variables.";
    let is_mended = |rest: &str| {
        let source = format!("{KERNEL}\n__attribute__((shared)) C s{rest} }}");
        text_with(&source, &options(messages)).is_some()
    };
    assert!(is_mended("[4]; [&] { s[1] = 2; }();"));
    for rest in [
        " = 0;",
        "; [=] { s.n = 2; }();",
        "; f([s] {});",
        "; decltype(s) other = s;",
    ] {
        assert!(!is_mended(rest), "{rest}");
    }
}

#[test]
fn a_macro_in_pragma_pack_stops() {
    let stops = |arguments| {
        translate(
            format!("#pragma pack({arguments})\n").as_bytes(),
            &options(""),
        )
        .stops
        .len()
    };
    assert_eq!(["N", "push, N", "push, name, N"].map(stops), [1; 3]);
    assert_eq!(
        ["", "1", "push", "pop", "pop, name", "push, name, 2"].map(stops),
        [0; 6]
    );
}

#[test]
fn only_hints_may_be_lost_among_a_macros_arguments() {
    let lines = ["  #pragma unroll 4", "#pragma pack(1)"];
    let is_harmless =
        |messages: &str| only_drops_hints(messages, &|at| Some(lines[at.line - 1].to_owned()));
    let embedded = |line| {
        format!(
            "a.cu:{line}:2: error: embedding a #pragma directive within macro arguments \
             is not supported\n"
        )
    };
    assert!(is_harmless(
        &(embedded(1) + "a.cu:1:1: note: expansion\n1 error generated.")
    ));
    assert!(!is_harmless(&(embedded(1) + &embedded(2))));
    assert!(!is_harmless(
        &(embedded(1) + "fatal error: too many errors emitted")
    ));
    assert!(!is_harmless(""));
}

#[test]
fn other_errors_are_not_worth_another_compile() {
    assert!(may_mend(
        "a.cu:6:51: error: missing 'typename' prior to dependent type name 'T::Sum'"
    ));
    assert!(!may_mend(
        "a.cu:6:51: warning: missing 'typename' prior to dependent type name T::I"
    ));
    assert!(!may_mend(
        "a.cu:6:51: error: use of undeclared identifier 'x'"
    ));
}

/// Each error that some pass acts on, at that place.
fn all_errors_at(line: usize, column: usize) -> String {
    let phrases = PASSES.iter().flat_map(|it| it.mends);
    let note = "a.cu:2:9: note: previous declaration is here";
    phrases
        .map(|it| format!("a.cu:{line}:{column}: error: {it}\n{note}\n"))
        .collect()
}

#[test]
fn work_grows_in_step_with_the_source() {
    for line in [
        ADD,
        r#"asm("{ .reg .b32 t;");"#,
        r#"asm("add.u32 %0, %0, 1;" : "+r"(*({"#,
        "k << <1, ",
        "#pragma unroll",
        "__attribute__((shared)) C s;",
        "alignas(8) ",
    ] {
        let work = |count: usize| {
            let closing = if line.ends_with('{') { "})));" } else { "" };
            let source = format!(
                "{KERNEL}\n{}{}}}",
                format!("{line}\n").repeat(count),
                closing.repeat(count)
            );
            let column = line.find(" s;").map_or(1, |it| it + 2);
            let messages: String = (2..count)
                .step_by(50)
                .map(|it| all_errors_at(it, column))
                .collect();
            READS.set(0);
            let translation = translate(
                format!("# 1 \"a.cu\"\n{source}").as_bytes(),
                &options(&messages),
            );
            [
                READS.get(),
                translation.text.map_or(0, |it| it.len()) + translation.diff.len(),
            ]
        };
        for (small, large) in work(1000).into_iter().zip(work(4000)) {
            assert!(large <= 5 * small, "{line}: {small}, then {large}");
        }
    }
}

const SAMPLES: &[&str] = &[
    include_str!("../../../../tests/cuda/programs/ptx-macros.cu"),
    include_str!("../../../../tests/cuda/programs/ptx-memory.cu"),
    include_str!("../../../../tests/cuda/programs/ptx-mma.cu"),
    include_str!("../../../../tests/cuda/programs/ptx-video-three-way.cu"),
    include_str!("../../../../tests/cuda/dialect/syntax.cu"),
];

/// So many cases, and the same in each run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(906),
        ..Default::default()
    }
}

/// Where, how many pieces go, and the byte or the other piece that comes.
type Damage = (Index, u8, Result<u8, Index>);

fn damaged(sample: &str, damages: Vec<Damage>) -> Vec<u8> {
    let sample = sample.replace("__shared__", "__attribute__((shared))");
    let sample = sample.replace("__device__", "__attribute__((device))");
    let pieces = sample
        .as_bytes()
        .split_inclusive(|it| !it.is_ascii_alphanumeric());
    let mut pieces: Vec<_> = pieces.map(<[u8]>::to_vec).collect();
    for (at, removed, added) in damages {
        let added = added.map_or_else(|other| other.get(&pieces).clone(), |byte| vec![byte]);
        let at = at.index(pieces.len());
        pieces.splice(at..pieces.len().min(at + usize::from(removed % 4)), [added]);
    }
    [b"# 1 \"a.cu\"\n".to_vec(), pieces.concat()].concat()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn damaged_source_keeps_its_lines(
        sample in prop::sample::select(SAMPLES),
        damages in prop::collection::vec(any::<Damage>(), 1..30),
        places in prop::collection::vec((0..120_usize, 0..40_usize), 20),
    ) {
        let source = damaged(sample, damages);
        let messages: String = places.into_iter().map(|it| all_errors_at(it.0, it.1)).collect();
        if let Some(text) = translate(&source, &options(&messages)).text {
            prop_assert_eq!(lines_in(&text), lines_in(&source));
        }
    }
}
