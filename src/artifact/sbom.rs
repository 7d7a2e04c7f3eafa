//! A CycloneDX bill of materials, made from the lock. It has no time or serial number, which would
//! differ each time.

use crate::model::Lock;
use serde_json::{Value, json};

pub const FILE_NAME: &str = "sboms/dcuforge.cdx.json";

fn component(kind: &str, name: &str, version: &str, scope: &str) -> Value {
    json!({
        "type": kind,
        "bom-ref": format!("{kind}:{name}"),
        "name": name,
        "version": version,
        "scope": scope,
    })
}

fn file(reference: &str, name: &str, sha256: impl serde::Serialize) -> Value {
    json!({
        "type": "file",
        "bom-ref": reference,
        "name": name,
        "hashes": [{"alg": "SHA-256", "content": sha256}],
    })
}

pub fn of(name: &str, version: &str, lock: &Lock) -> String {
    let toolchain = &lock.toolchain;
    let source_sha256 = lock
        .source
        .archive_sha256
        .as_ref()
        .unwrap_or(&lock.source.tree_sha256);
    let source = file("source", &format!("source of {name}"), source_sha256);
    let mut components = vec![
        source,
        component("framework", "torch", &toolchain.torch, "required"),
        component(
            "platform",
            "hip",
            toolchain.hip.as_deref().unwrap_or(""),
            "required",
        ),
        component("platform", "python", &toolchain.python, "required"),
    ];
    if lock.archive.is_some() {
        components.retain(|it| {
            it["bom-ref"] == "source" || it["name"] == "hip" && !lock.targets.is_empty()
        });
    }
    for need in &lock.needs {
        components.push(file(&need.file, &need.file, &need.sha256));
    }
    let shims = lock.shims.keys().map(|shim| {
        component(
            "library",
            &format!("dcuforge-shim-{shim}"),
            &lock.maker.version,
            "required",
        )
    });
    components.extend(shims);
    let depends_on: Vec<_> = components
        .iter()
        .map(|component| component["bom-ref"].clone())
        .collect();
    // These took part in the build only.
    components.extend(
        lock.packages
            .files
            .iter()
            .map(|file| json!({"type": "file", "name": file, "scope": "excluded"})),
    );
    let kind = if lock.archive.is_some() {
        "generic"
    } else {
        "pypi"
    };
    let purl = format!(
        "pkg:{kind}/{}@{}",
        name.to_lowercase().replace('_', "-"),
        version.replace('+', "%2B")
    );
    let tool = json!({"type": "application", "name": "dcuforge", "version": lock.maker.version});
    let bill = json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {
            "component": {
                "type": "library",
                "bom-ref": purl,
                "name": name,
                "version": version,
                "purl": purl,
            },
            "tools": {"components": [tool]},
        },
        "components": components,
        "dependencies": [{"ref": purl, "dependsOn": depends_on}],
    });
    format!("{bill:#}\n")
}
