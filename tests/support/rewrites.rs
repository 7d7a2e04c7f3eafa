//! Rewrites the recorded programs at random, in ways that keep their meaning on CUDA.

use super::Bench;
use super::recorded::{self, Program};
use super::sequences::seed;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::{Captures, Regex};

/// These libraries take ten times as long to compile as a program without them.
const SLOW: [&str; 5] = ["<thrust/", "cub::Device", "cub::Block", "<cuda/", "<omp.h>"];
const LONGEST_SOURCE: usize = 5000;
const BUILT_IN: &str = r"\b(threadIdx|blockIdx|blockDim)\.x\b";
const OF_WARP: &str = r"\b__(shfl(_up|_down|_xor)?|ballot|any|all)_sync\b|\b__syncwarp\b";
const DEAD_CODE: [&str; 7] = [
    "#if 0\n#define WARP_SIZE 64\n#include <hip/hip_runtime.h>\n#endif",
    "#ifndef HIP_DCU_UTILS_H\n#define HIP_DCU_UTILS_H\n#endif",
    "#ifdef USE_ROCM\nconstexpr int lab_wave_size = 64;\n#endif",
    "struct LabTiling { int warpSize = 64; int rows() const { return 128 / warpSize; } };",
    "namespace lab_config { constexpr int warpSize = 64; }",
    "const char* lab_text = R\"(\n#include <hip/hip_runtime.h>\n__shfl(v, 0, 64)\n)\";",
    "__device__ inline void lab_unused() { asm volatile(\"wgmma.fence.sync.aligned;\"); }",
];
const FLAGS: [&str; 9] = [
    "-DWARP_TILE_M=64",
    "-DWAVE_COUNT=64 -DHIPSTER",
    "-O0",
    "-O3 -DNDEBUG",
    "-g",
    "-lineinfo",
    "-Xcompiler -Wall,-fPIC",
    "-gencode arch=compute_70,code=sm_70",
    "--expt-relaxed-constexpr -Xptxas -v",
];

struct Variant<'a> {
    random: &'a mut TestRng,
    /// It goes before the program.
    head: String,
    text: String,
    /// The lines of the script before the compiler's, which may move `main.cu`.
    steps: String,
    flags: String,
}

type Rewrite = fn(&mut Variant);
/// In the order in which they can follow each other.
const REWRITES: [(&str, Rewrite); 10] = [
    ("braces", |it| it.braces()),
    ("aliases", |it| it.aliases()),
    ("auto", |it| it.auto()),
    ("using", |it| it.using()),
    ("macros", |it| it.macros()),
    ("dead-code", |it| it.dead_code()),
    ("moved-header", |it| it.moved_header()),
    ("link", |it| it.link()),
    ("flags", |it| it.flags()),
    ("windows", |it| it.saved_on_windows()),
];

impl Variant<'_> {
    fn pick<Choice: Copy>(&mut self, choices: &[Choice]) -> Choice {
        choices[self.random.next_u32() as usize % choices.len()]
    }

    /// About two in three of the matches, but none in a literal, a comment or an `#include`.
    fn replace_some(&mut self, pattern: &str, replacement: impl Fn(&Captures) -> String) {
        let skipped = r#"(?<skipped>"(?:[^"\\\n]|\\.)*"|//.*|#\s*(?:include|pragma).*)"#;
        let pattern = Regex::new(&format!("(?:{pattern})|{skipped}")).unwrap();
        let text = pattern.replace_all(&self.text, |found: &Captures| {
            let stays = found.name("skipped").is_some() || self.random.next_u32().is_multiple_of(3);
            if stays {
                found[0].into()
            } else {
                replacement(found)
            }
        });
        self.text = text.into();
    }

    fn braces(&mut self) {
        let declaration = r"\b(unsigned \w+) = (threadIdx\.x(?: [%&/] \d+)?);";
        self.replace_some(declaration, |it| format!("{}{{{}}};", &it[1], &it[2]));
        self.replace_some(r"(?m)^  OUT\(\d\) = [^;\n]*;$", |it| {
            format!("{{{}}}", &it[0])
        });
    }

    fn aliases(&mut self) {
        self.head += "typedef unsigned lab_word;\nusing lab_float = float;\n";
        self.replace_some(r"\bunsigned\*", |_| "lab_word*".into());
        self.replace_some(r"\bfloat\b", |_| "lab_float".into());
        self.head += "using lab_float2 = float2;\ntypedef float4 lab_float4;\n";
        self.replace_some(r"\bfloat[24]\b", |it| format!("lab_{}", &it[0]));
    }

    fn auto(&mut self) {
        let step = self.pick(&["i += 3; return i - 3;", "++i; return --i;"]);
        self.replace_some(BUILT_IN, |it| {
            format!("([] {{ auto i = {}; {step} }}())", &it[0])
        });
    }

    fn using(&mut self) {
        let used = Regex::new(OF_WARP).unwrap();
        let used = used
            .find_iter(&self.text)
            .map(|it| format!("using ::{};", it.as_str()));
        self.head += &format!("namespace lab {{ {} }}\n", String::from_iter(used));
        self.replace_some(OF_WARP, |it| format!("lab::{}", &it[0]));
        if self.text.contains("<cub/cub.cuh>") {
            self.head += "#include <cub/cub.cuh>\nnamespace lab_cub = cub;\n";
            self.replace_some(r"\bcub::", |_| "lab_cub::".into());
        }
    }

    fn macros(&mut self) {
        // A macro that quotes its argument would print the new spelling.
        if Regex::new(r"#define .*[ (]#\w")
            .unwrap()
            .is_match(&self.text)
        {
            return;
        }
        self.head += "#define LAB_JOIN(left, right) left##right\n#define LAB_X(index) index.x\n";
        self.replace_some(BUILT_IN, |it| format!("LAB_X({})", &it[1]));
        let names = format!(r"{OF_WARP}|\b(warpSize|asm|__syncthreads|atomicAdd|cudaMalloc)\b");
        self.replace_some(&names, |it| {
            format!("LAB_JOIN({}, {})", &it[0][..2], &it[0][2..])
        });
    }

    fn dead_code(&mut self) {
        let code = self.pick(&DEAD_CODE);
        self.head += &format!("{code}\n");
    }

    /// The whole program becomes a header, which `main.cu` finds in one of several ways.
    fn moved_header(&mut self) {
        let (include, flag) = self.pick(&[
            (r#"#include "parts/body.inl""#, ""),
            (r#"#include "parts/../parts/body.inl""#, ""),
            ("#include \\\n  <body.inl>", "-Iparts"),
            ("/* first */ #include <body.inl>", "-isystem parts"),
            ("#define TEXT(x) #x\n#include TEXT(parts/body.inl)", ""),
            ("#include BODY", "-Iparts '-DBODY=<body.inl>'"),
            ("#include <body.inl>", "--options-file options"),
            ("", "--pre-include parts/body.inl"),
        ]);
        self.steps += "mkdir parts; mv main.cu parts/body.inl; mv *.h parts\n";
        self.steps += &format!("echo -Iparts >options; cat >main.cu <<'END'\n{include}\nEND\n");
        self.flags += &format!(" {flag}");
    }

    fn link(&mut self) {
        self.steps += "mkdir '真 elsewhere'\n";
        self.steps += "for it in parts case.h; do\n[ ! -e $it ] || { mv $it '真 elsewhere'; \
                       ln -s \"真 elsewhere/$it\" .; }\ndone\n";
    }

    fn flags(&mut self) {
        let flag = self.pick(&FLAGS);
        self.flags += &format!(" {flag}");
    }

    fn saved_on_windows(&mut self) {
        self.head = format!("\u{feff}{}", self.head.replace('\n', "\r\n"));
        self.text = self.text.replace('\n', "\r\n");
    }
}

/// Returns the folder, whose name tells what was done.
fn write_variant(index: usize, program: &Program, random: &mut TestRng, bench: &Bench) -> String {
    let mut variant = Variant {
        random,
        head: String::new(),
        text: program.source.clone(),
        steps: String::new(),
        flags: String::new(),
    };
    let mut folder = format!("{index}.{}", program.name);
    for (name, rewrite) in REWRITES {
        if variant.pick(&[true, false]) {
            rewrite(&mut variant);
            folder += &format!(".{name}");
        }
    }
    let rewritten = Program {
        source: variant.head + &variant.text,
        ..program.clone()
    };
    rewritten.write_to(&folder, bench);
    let command = format!(
        "{}{} -w -o program\n",
        program.nvcc_command(),
        variant.flags
    );
    bench.write(&format!("{folder}/build"), variant.steps + &command);
    folder
}

#[expect(
    clippy::print_stdout,
    reason = "docs/reference/figures.md has the tally"
)]
pub fn assert_right_or_stopped(bench: &Bench, count: usize) {
    let mut programs = recorded::programs();
    programs.retain(|program| !SLOW.iter().any(|it| program.source.contains(it)));
    programs.retain(|program| program.source.len() <= LONGEST_SOURCE);
    let bytes = seed().to_le_bytes().repeat(4);
    let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &bytes);
    let (mut folders, mut answers) = (Vec::new(), Vec::new());
    for index in 0..count {
        let program = &programs[random.next_u32() as usize % programs.len()];
        folders.push(write_variant(index, program, random, bench));
        answers.push(&program.answer);
    }
    let endings = recorded::build_and_run(bench, &recorded::IN_OPEN, &folders);
    let (mut wrong, mut stopped) = (Vec::new(), Vec::new());
    for ((folder, answer), ending) in folders.iter().zip(answers).zip(endings) {
        match ending.printed {
            None => stopped.push(format!("{folder}: {:.600}", ending.log)),
            Some(printed) if printed != *answer => wrong.push(folder),
            Some(_) => {}
        }
    }
    let stops = stopped.join("\n");
    println!(
        "of {count}: {} wrong, {} stopped\n{stops}",
        wrong.len(),
        stopped.len()
    );
    assert!(wrong.is_empty(), "{wrong:#?}");
    // A layer that stopped at everything would pass otherwise.
    assert!(stopped.len() <= count / 20);
}
