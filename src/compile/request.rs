//! Checks what a launcher asks dcuforge to make for all packages.
//!
//! A package's own steps can write such a request too. So it may only name the toolchain's files,
//! and flags that run no program and write no file. Its key is a digest of all that, and so it
//! cannot stand for another's.

use protocol::{HeaderRequest, INCLUDE_VARIABLES, NO_NOUNDEF};
use regex::Regex;
use serde::Serialize;
use std::sync::LazyLock;

/// Where a sandbox has what is not the toolchain's.
const NOT_OF_TOOLCHAIN: [&str; 6] = ["/dcuforge", "/dev", "/proc", "/sys", "/tmp", "/var/tmp"];
/// The sandbox that fills the cache has its own of these. torch finds HIP's headers through the
/// shadow.
const OF_DCUFORGE: [&str; 3] = [
    "/dcuforge/shims/",
    "/dcuforge/runtime/",
    "/dcuforge/shadow/",
];

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{})$", pattern.replace(r"\w", "[:word:]"))).expect("valid")
}

/// Some hipcc hand their arguments to a shell, so none of these takes a character that means
/// something there.
static PATH: LazyLock<Regex> = LazyLock::new(|| whole(r"[\w.+/-]+"));
static DEFINE: LazyLock<Regex> = LazyLock::new(|| whole(r#"-[DU][\w]+(=([\w.+-]*|"[\w.+-]*"))?"#));
static COMPILER: LazyLock<Regex> = LazyLock::new(|| {
    whole(r".*/([\w.-]+-)?(hipcc|(amd)?clang(\+\+)?|gcc|g\+\+|cc|c\+\+)(-[0-9.]+)?")
});
static PLAIN_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    let flags = [
        r"-O[0-3sgz]?|-Ofast|-g0|-w|-pthread|-pipe|-pedantic|-Qunused-arguments|-x(hip|c\+\+)",
        r"--?std(lib)?=[\w+]+|--driver-mode=g\+\+",
        r"-W[\w+=-]+|-Wl,[\w.,/=-]+",
        r"-[fm][\w.+-]+|-m(arch|tune|cpu|code-object-version)=[\w.-]+",
        r"-f(visibility|openmp|clang-abi-compat|abi-version|fp-contract)=[\w.-]+",
        r"-f(bracket-depth|diagnostics-color|error-limit)=[\w.-]+",
        r"--(offload-arch|amdgpu-target)=[\w:+-]+|--cuda-(device|host)-only",
        r"--gpu-max-threads-per-block=[0-9]+",
        r"--(no-)?offload-compress",
    ];
    whole(&flags.join("|"))
});
static TOUCHES_FILES: LazyLock<Regex> = LazyLock::new(|| {
    let words = "plugin|module|dump|profile|coverage|trace|record|crash|save|dir|path|file";
    whole(&format!("-mllvm|-m(module|mlir).*|-f.*({words}).*"))
});

/// One that has passed the check.
#[derive(Serialize)]
pub struct Request(HeaderRequest);

fn is_relative(name: &str) -> bool {
    PATH.is_match(name) && !name.starts_with('/') && !name.contains("..")
}

fn is_toolchains(path: &str) -> bool {
    let mut steps = Vec::new();
    for step in path.split('/').filter(|step| !["", "."].contains(step)) {
        if step == ".." {
            _ = steps.pop()
        } else {
            steps.push(step)
        }
    }
    let direct = format!("/{}", steps.join("/"));
    let is_elsewhere = |folder: &&str| direct.starts_with(folder) || path.starts_with(folder);
    PATH.is_match(path) && path.starts_with('/') && !NOT_OF_TOOLCHAIN.iter().any(is_elsewhere)
}

/// Links could lead `..` anywhere.
fn is_toolchains_program(path: &str) -> bool {
    is_toolchains(path) && !path.contains("..")
}

fn has_trusted_headers(path: &str) -> bool {
    is_toolchains(path)
        || OF_DCUFORGE
            .iter()
            .any(|folder| path.strip_prefix(folder).is_some_and(is_relative))
}

fn is_harmless(flag: &[String]) -> bool {
    let [word] = flag else {
        return flag == NO_NOUNDEF;
    };
    let after = |starts: &[&str]| starts.iter().find_map(|start| word.strip_prefix(start));
    if let Some(folder) = after(&["-I", "-isystem", "-idirafter"]) {
        has_trusted_headers(folder)
    } else if let Some(header) = after(&["-include"]) {
        is_relative(header) && !header.starts_with('-') || has_trusted_headers(header)
    } else if let Some(folder) = after(&["-B", "--rocm-path=", "--rocm-device-lib-path="]) {
        is_toolchains_program(folder)
    } else {
        DEFINE.is_match(word) || PLAIN_FLAG.is_match(word) && !TOUCHES_FILES.is_match(word)
    }
}

impl Request {
    /// None if it is refused. Then the package makes the headers for itself.
    pub fn checked(json: &str) -> Option<Self> {
        let mut request: HeaderRequest = serde_json::from_str(json).ok()?;
        // Few macros reach the headers. A launcher takes no survey that lacks one which does.
        let is_odd_define = |word: &String| word.starts_with("-D") && !DEFINE.is_match(word);
        request
            .flags
            .retain(|flag| !flag.first().is_some_and(is_odd_define));
        is_of_toolchain(&request).then_some(Self(request))
    }
}

fn is_of_toolchain(request: &HeaderRequest) -> bool {
    let is_header = |name: &String| {
        name.strip_prefix('<')
            .and_then(|it| it.strip_suffix('>'))
            .is_some_and(is_relative)
    };
    is_toolchains_program(&request.compiler)
        && COMPILER.is_match(&request.compiler)
        && request.flags.iter().all(|flag| is_harmless(flag))
        && request
            .folders
            .keys()
            .all(|name| INCLUDE_VARIABLES.contains(&name.as_str()))
        && request
            .folders
            .values()
            .flatten()
            .all(|folder| has_trusted_headers(folder))
        && request.date.iter().all(|date| date.parse::<u64>().is_ok())
        && request.includes.iter().all(is_header)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn checked(key: &str, value: Value) -> Option<Request> {
        let mut request = json!({
            "wanted": "headers",
            "key": "0",
            "compiler": "/usr/bin/x86_64-linux-gnu-g++-14",
            "flags": [],
            "folders": {"CPATH": ["/dcuforge/shims/half-0a1b2c3d"]},
            "date": "315532800",
            "includes": ["<torch/all.h>"],
        });
        request[key] = value;
        Request::checked(&request.to_string())
    }

    #[test]
    fn the_usual_flags_are_taken() {
        let usual = r#"-O3 -std=c++17 -fPIC -fwrapv -pthread -B/opt/conda/compiler_compat
            -Wl,--sysroot=/ -fopenmp -Werror=format-security
            -I/usr/lib/gcc/x86_64-linux-gnu/14/../../../../include
            -isystem/opt/conda/include -I/dcuforge/shadow/include
            -DPYBIND11_STDLIB="_libstdcpp" -UNDEBUG --offload-arch=gfx906:xnack-
            -fno-gpu-rdc -includehip/hip_runtime.h"#;
        usual
            .split_whitespace()
            .for_each(|flag| assert!(checked("flags", json!([[flag]])).is_some(), "{flag}"));
        assert!(checked("flags", json!([NO_NOUNDEF])).is_some());
    }

    #[test]
    fn nothing_is_taken_that_runs_a_program_writes_a_file_or_is_the_packages() {
        let flags = "-fplugin=/usr/lib/a.so -fplugin-arg-a -wrapper -specs=a @a
            -o/dcuforge-cache/a -MFa -Wp,-MD,a -Wa,-a=b -fmodule-mapper=a
            -fdump-tree-all -save-temps -mllvm a.cpp -B/dcuforge/shims/a
            -B/usr/../tmp -Ia -I/dcuforge/tree -I//dcuforge-cache
            -I/dcuforge/shims/../tree -include-pch -include../a -O2;id -Ua;id";
        flags
            .split_whitespace()
            .for_each(|flag| assert!(checked("flags", json!([[flag]])).is_none(), "{flag}"));
        for (key, value) in [
            ("flags", json!([["-Xclang", "-load"]])),
            ("flags", json!([["-O2", "a.cpp"]])),
            ("compiler", json!("/bin/sh")),
            ("compiler", json!("/dcuforge/tree/g++")),
            ("folders", json!({"LD_PRELOAD": ["/usr/lib/a.so"]})),
            (
                "folders",
                json!({"CPATH": ["/usr/include:/dcuforge-cache"]}),
            ),
            ("includes", json!(["<a.h>\n#define b <c>"])),
            ("includes", json!(["</dcuforge/plan.json>"])),
            ("date", json!("now")),
        ] {
            assert!(checked(key, value.clone()).is_none(), "{value}");
        }
    }

    #[test]
    fn a_macro_that_a_shell_would_read_is_left_out() {
        assert_eq!(
            checked("flags", json!([["-DA=$(id)"], ["-DB=1"]]))
                .unwrap()
                .0
                .flags,
            [["-DB=1"]]
        );
    }
}
