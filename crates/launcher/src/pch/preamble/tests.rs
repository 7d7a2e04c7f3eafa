//! A preamble must be the very headers that g++ reads before the source's first line of code.

use super::{Outline, Preamble};
use crate::tests::Folder;

const TORCH: &str = "#include <torch/extension.h>\n";
const ATEN: &str = "#include <ATen/ATen.h>\n";

struct Project(Folder);

impl Project {
    fn new() -> Self {
        let folder = Folder::new();
        for name in [
            "torch/extension.h",
            "ATen/ATen.h",
            "ATen/Half.h",
            "a.h",
            "b.h",
            "c.h",
        ] {
            folder.write(
                &format!("toolchain/{name}"),
                format!("#pragma once\n\"<{name}>\"\n"),
            );
        }
        Self(folder)
    }

    /// Also asserts that g++ begins the source with the preamble's headers.
    fn preamble(&self, source: &str, flag: &str) -> Option<Preamble> {
        let Self(folder) = self;
        let preprocess =
            |file: &str| folder.shell(&format!("g++ -E -P {flag} -Iinclude -Itoolchain {file}"));
        let (main, search_path) = (
            folder.write("src/main.cpp", source),
            ["include", "toolchain"].map(|it| folder.path(it)),
        );
        let outline =
            Outline::of(&main, &search_path, &|path| !path.contains("/toolchain/")).unwrap();
        let found = outline.preamble(|text| Ok(preprocess(&folder.write("outline.cpp", text))));
        let found = found.unwrap()?;
        let read = preprocess(&main).replace('"', "");
        assert!(
            read.split_whitespace()
                .take(found.includes.len())
                .eq(&found.includes),
            "{read}"
        );
        Some(found)
    }

    fn includes(&self, source: &str, flag: &str) -> String {
        self.preamble(source, flag)
            .unwrap_or_default()
            .includes
            .join(" ")
    }
}

#[test]
fn it_ends_with_the_last_of_torchs_headers() {
    let source = format!("#include \"a.h\"\n{TORCH}#include <a.h>\n{ATEN}#include <ATen/Half.h>\n");
    assert_eq!(
        Project::new().includes(&source, ""),
        "<a.h> <torch/extension.h> <ATen/ATen.h>"
    );
}

#[test]
fn a_lighter_header_serves_where_there_is_no_other() {
    let project = Project::new();
    assert_eq!(
        project.includes("#include <ATen/Half.h>\n#include <a.h>\n", ""),
        "<ATen/Half.h>"
    );
    assert_eq!(project.includes("#include <a.h>\n", ""), "");
}

#[test]
fn it_ends_at_anything_that_could_change_a_later_header() {
    let project = Project::new();
    project.0.write("src/own.h", "int own;\n");
    for line in [
        "int x;",
        "#pragma pack(1)",
        "#include \"own.h\"",
        "#define NAME <a.h>\n#include NAME",
    ] {
        assert_eq!(
            project.includes(&format!("{TORCH}{line}\n{ATEN}"), ""),
            "<torch/extension.h>",
            "{line}"
        );
    }
}

#[test]
fn code_in_a_branch_that_is_not_taken_does_not_end_it() {
    let (project, source) = (Project::new(), format!("#ifdef X\nint x;\n#endif\n{TORCH}"));
    assert_eq!(project.includes(&source, ""), "<torch/extension.h>");
    assert_eq!(project.includes(&source, "-DX"), "");
}

#[test]
fn the_preprocessor_picks_the_branch() {
    let project = Project::new();
    for test in ["elif defined(B)", "elifdef B", "elifndef NOT_B"] {
        let later = format!("#{test}\n#include <b.h>\n#else\n#include <c.h>\n");
        let source = format!("#if A\n#include <a.h>\n{later}#endif\n{TORCH}");
        for (flag, taken) in [("-DA", "<a.h>"), ("-DB", "<b.h>"), ("-DNOT_B", "<c.h>")] {
            assert_eq!(
                project.includes(&source, flag),
                format!("{taken} <torch/extension.h>"),
                "{test}"
            );
        }
    }
}

/// The outline lies in another folder, where the search would fail.
#[test]
fn a_search_beside_the_file_ends_it() {
    let project = Project::new();
    project.0.write("src/beside.h", "");
    for directive in ["#if", "#if 0\n#elif"] {
        for (definition, condition) in [
            ("", r#"__has_include("beside.h")"#),
            ("", r#"__has_include ( "beside.h" )"#),
            (r#"#define NAME "beside.h""#, "__has_include(NAME)"),
            (r#"#define HAS_IT __has_include("beside.h")"#, "HAS_IT"),
        ] {
            let test = format!("{definition}\n{directive} {condition}");
            let source = format!("{TORCH}{test}\n#include <a.h>\n#endif\n{ATEN}");
            assert_eq!(
                project.includes(&source, ""),
                "<torch/extension.h>",
                "{test}"
            );
        }
    }
}

#[test]
fn a_search_on_the_include_path_does_not() {
    let source = format!("#if __has_include(<a.h>)\n#include <a.h>\n#endif\n{TORCH}");
    assert_eq!(
        Project::new().includes(&source, ""),
        "<a.h> <torch/extension.h>"
    );
}

#[test]
fn the_projects_headers_are_followed_once() {
    let project = Project::new();
    project.0.write(
        "src/once.h",
        "#pragma once\n#include <a.h>\n#include \"once.h\"\n#include <guarded.h>\n",
    );
    project.0.write(
        "include/guarded.h",
        "#ifndef GUARD\n#define GUARD\n#include <b.h>\n#endif\n",
    );
    let source = format!("#include \"once.h\"\n#include \"guarded.h\"\n{TORCH}");
    assert_eq!(
        project.includes(&source, ""),
        "<a.h> <b.h> <torch/extension.h>"
    );
}

#[test]
fn comments_line_ends_and_a_byte_order_mark_are_no_code() {
    let comments = "\u{feff}/* x\n#include <b.h>\n*/\r\n// y \\\n#include <c.h>\n";
    let source = format!("{comments} # include \\\r\n <a.h> // z\r\n{TORCH}");
    assert_eq!(
        Project::new().includes(&source, ""),
        "<a.h> <torch/extension.h>"
    );
}

#[test]
fn it_knows_the_macros_that_are_defined_and_tested_on_the_way() {
    let before = "#define OUTER INNER\n#undef GONE\n#if OUTER\n#elif OTHER\n#endif\n";
    let found = Project::new()
        .preamble(&format!("{before}{TORCH}#define LATE\n"), "")
        .unwrap();
    assert_eq!(Vec::from_iter(found.defined), ["GONE", "OUTER"]);
    assert_eq!(Vec::from_iter(found.tested), ["INNER", "OTHER", "OUTER"]);
}

fn torch_first(includes: &str, is_extension: bool) -> String {
    let includes = includes.split(' ').map(String::from).collect();
    let mut preamble = Preamble {
        includes,
        ..Preamble::default()
    };
    preamble.put_torch_first(is_extension);
    preamble.includes.join(" ")
}

#[test]
fn the_largest_of_torchs_headers_stands_for_all() {
    for includes in [
        "<vector> <torch/extension.h>",
        "<Python.h> <torch/script.h> <torch/torch.h> <ATen/ATen.h>",
    ] {
        assert_eq!(torch_first(includes, true), "<torch/extension.h>");
    }
    assert_eq!(
        torch_first("<stdio.h> <torch/torch.h>", false),
        "<torch/torch.h>"
    );
    assert_eq!(
        torch_first("<hip/hip_runtime.h> <ATen/ATen.h>", true),
        "<ATen/ATen.h>"
    );
}

#[test]
fn lists_of_torchs_parts_share_the_part_that_holds_the_others() {
    for (includes, largest) in [
        ("<ATen/ATen.h> <torch/library.h>", "<ATen/ATen.h>"),
        ("<torch/serialize/tensor.h> <ATen/ATen.h>", "<ATen/ATen.h>"),
        (
            "<ATen/ATen.h> <c10/util/Half.h> <torch/types.h>",
            "<torch/types.h>",
        ),
        (
            "<torch/types.h> <torch/script.h> <ATen/ATen.h>",
            "<torch/script.h>",
        ),
    ] {
        assert_eq!(torch_first(includes, true), largest);
    }
}

#[test]
fn no_header_is_added_and_none_passes_another_librarys() {
    for includes in [
        "<ATen/ATen.h> <torch/python.h>",
        "<lab/config.h> <torch/extension.h>",
        "<ATen/Half.h>",
    ] {
        assert_eq!(torch_first(includes, true), includes);
    }
}
