//! Imports point one way. docs/internals/architecture.md says what each layer is for.

use crate::support::CHECKOUT;
use regex::Regex;
use std::path::Path;

/// Each may use only those after it.
const LAYERS: &str = "cli install request doctor wheelhouse cluster runner offline commands pipeline attempts compile emulation recipe artifact \
    toolchain repair diagnose rules source sandbox gpu versions data system model toml_file progress error redaction";

/// Each file of src/ with its layer and its text.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(CHECKOUT).join("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let described = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        (
            name.split(['/', '.']).next().unwrap().to_string(),
            name,
            std::fs::read_to_string(path).unwrap(),
        )
    };
    let sources = files
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(described);
    sources
        .filter(|(layer, ..)| layer != "lib" && layer != "main")
        .collect()
}

#[test]
fn a_layer_uses_only_those_below_it() {
    let depth = |layer: &str| {
        LAYERS
            .split_whitespace()
            .position(|it| it == layer)
            .unwrap_or_else(|| panic!("`{layer}` has no place"))
    };
    let named = Regex::new(r"\bcrate::(\w*)").unwrap();
    for (layer, file, text) in sources() {
        for other in named.captures_iter(&text) {
            assert!(
                depth(&other[1]) >= depth(&layer),
                "{file} uses {}",
                &other[0]
            );
        }
        let to_the_root = "super::".repeat(file.trim_end_matches("/mod.rs").split('/').count());
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert!(
            !code.contains(&to_the_root),
            "{file} reaches another layer through `super`"
        );
    }
}

#[test]
fn the_pure_layers_read_write_and_run_nothing() {
    let acts = Regex::new(
        r"\b(fs_err|std::(fs|env|process|net)|tokio|clap|crate::(system|sandbox|data))\b",
    )
    .unwrap();
    for (_, file, text) in sources()
        .iter()
        .filter(|it| ["model", "repair", "diagnose"].contains(&it.0.as_str()))
    {
        assert_eq!(acts.find(text).map(|it| it.as_str()), None, "{file}");
    }
}
