//! The source files that are generated for linking the emulator's libraries.

use crate::model::Files;
use regex::Regex;
use std::collections::BTreeMap;

/// A weak function that ends the program and says its name. A real one overrides it.
pub const STUB: &str = include_str!("stub.s");
const NO_EXECUTABLE_STACK: &str = ".section .note.GNU-stack,\"\",@progbits\n";
/// The stand-in's own functions, which stubs and torch's device call.
const OWN_FUNCTIONS: &str = "dcuforge_*";

/// A function that a shared library exports.
pub struct Export {
    pub symbol: String,
    /// Empty if it has none.
    pub version: String,
    pub has_size: bool,
}

/// Reads the output of `objdump -T`.
pub fn exports_in(symbol_table: &str) -> Vec<Export> {
    let function = Regex::new(concat!(
        r"(?m)^\w+ [g ][w ].{3}DF \.text\s+(?<size>\w+)\s+",
        r"(?:Base\s+|(?<version>[\w.]+)\s+)?(?<symbol>\w+)$"
    ))
    .expect("valid");
    function
        .captures_iter(symbol_table)
        .map(|found| Export {
            symbol: found["symbol"].into(),
            version: found.name("version").map_or("", |it| it.as_str()).into(),
            has_size: found["size"].bytes().any(|digit| digit != b'0'),
        })
        .collect()
}

/// Assembly with a stub for each symbol, which reports the name beside it.
pub fn stubs(names: &BTreeMap<&str, &str>) -> String {
    let mut assembly = String::new();
    for (symbol, name) in names {
        assembly += &STUB.replace("{symbol}", symbol).replace("{name}", name);
    }
    assembly + NO_EXECUTABLE_STACK
}

/// The linker's version script that exports these functions, each in its version, and hides others.
pub fn version_script(exports: &[Export]) -> String {
    // A node without a name must be the only one.
    let has_versions = exports.iter().any(|export| !export.version.is_empty());
    let default_node = if has_versions { "unversioned" } else { "" };
    let mut nodes = BTreeMap::from([(default_node, vec![OWN_FUNCTIONS])]);
    for export in exports {
        let node = match export.version.as_str() {
            "" => default_node,
            version => version,
        };
        nodes.entry(node).or_default().push(&export.symbol);
    }
    let mut script = String::new();
    for (node, symbols) in nodes {
        let hidden = if node == default_node {
            " local: *;"
        } else {
            ""
        };
        script += &format!("{node} {{ global: {};{hidden} }};\n", symbols.join("; "));
    }
    script
}

/// A line for each value of `hipError_t` in hip_runtime_api.h, for errors.cpp to include.
pub fn error_names(header: &str) -> String {
    let enumerator = Regex::new(r"\b(hipSuccess|hipError\w+) *= *(\d+)").expect("valid");
    enumerator
        .captures_iter(header)
        .map(|found| format!("ERROR({}, {})\n", &found[1], &found[2]))
        .collect()
}

/// A unity build of the C++ sources in `folder`, so that they read their headers once.
pub fn unity_source(sources: &Files, folder: &str) -> String {
    sources
        .keys()
        .filter_map(|path| path.strip_prefix(folder))
        .filter(|name| name.ends_with(".cpp") && !name.contains('/'))
        .map(|name| format!("#include \"{name}\"\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSIONED: &str = "\
0000000000000000      DF *UND*\t0000000000000000  GLIBC_2.2.5 free
0000000000001100 g    DF .text\t0000000000000020  hip_4.2     hipFree
0000000000001120  w   DF .text\t0000000000000000  Base        hipExtra
0000000000004000 g    DO .data\t0000000000000008  hip_4.2     hipTable
";

    #[test]
    fn each_function_keeps_its_version() {
        let exports = exports_in(VERSIONED);
        assert_eq!(
            Vec::from_iter(exports.iter().map(|it| it.has_size)),
            [true, false]
        );
        assert_eq!(
            version_script(&exports),
            "hip_4.2 { global: hipFree; };\n\
             unversioned { global: dcuforge_*; hipExtra; local: *; };\n"
        );
    }

    #[test]
    fn a_library_without_versions_gets_none() {
        let exports = exports_in("0000000000001100 g    DF .text\t0000000000000020 hipFree\n");
        assert_eq!(
            version_script(&exports),
            " { global: dcuforge_*; hipFree; local: *; };\n"
        );
    }
}
