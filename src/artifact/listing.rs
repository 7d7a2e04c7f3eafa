//! Device assembly, whose last part lists the kernels as a code object's note does, in YAML.

use super::device_code::{CodeObject, kernel_of};
use code_object::target_of;
use std::collections::BTreeMap;

/// One code object for each target. Empty for a text with no such list.
pub fn parse(text: &[u8]) -> Vec<CodeObject> {
    let mut objects = Vec::new();
    let mut target = "";
    let mut lines = text
        .split(|byte| *byte == b'\n')
        .filter_map(|line| str::from_utf8(line).ok())
        .map(str::trim_end);
    while let Some(line) = lines.next() {
        if let Some(id) = line.trim_start().strip_prefix(".amdgcn_target") {
            target = target_of(id.trim().trim_matches('"')).unwrap_or("");
        } else if line.trim_start() == ".amdgpu_metadata" {
            let document = lines
                .by_ref()
                .take_while(|line| line.trim_start() != ".end_amdgpu_metadata");
            objects.push(parse_document(document, target));
        }
    }
    objects
}

fn parse_document<'a>(document: impl Iterator<Item = &'a str>, target: &str) -> CodeObject {
    let mut kernels: Vec<BTreeMap<&str, &str>> = Vec::new();
    let mut section = "";
    let mut minor_version = 0_u8;
    for line in document {
        let item = line.strip_prefix("  - ");
        match section {
            _ if !line.starts_with(' ') => section = line,
            "amdhsa.version:" => minor_version = item.and_then(|it| it.parse().ok()).unwrap_or(0),
            "amdhsa.kernels:" => {
                if item.is_some() {
                    kernels.push(BTreeMap::new());
                }
                // An argument's fields are indented further.
                let field = item
                    .or(line.strip_prefix("    "))
                    .filter(|it| it.starts_with('.'));
                if let Some(fields) = kernels.last_mut()
                    && let Some((key, value)) = field.and_then(|it| it.split_once(':'))
                {
                    fields.insert(key, value.trim().trim_matches('\''));
                }
            }
            _ => {}
        }
    }
    let kernel = |fields: &BTreeMap<&str, &str>| {
        kernel_of(fields.get(".name").unwrap_or(&""), target, |key| {
            fields.get(key)?.parse().ok()
        })
    };
    CodeObject {
        target: target.into(),
        version: minor_version.saturating_add(3),
        kernels: kernels.iter().map(kernel).collect(),
    }
}
