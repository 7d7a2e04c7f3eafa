//! What of a toolchain shapes a wheel. It is the same under every engine.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    pub python: String,
    /// Empty if it has none.
    pub torch: String,
    pub hip: Option<String>,
    pub cxx11_abi: bool,
    /// `dtk`, `rocm`, or `cpu` for one with no HIP.
    pub vendor: String,
    release: String,
    /// The name of the open toolchain that this is, or derives from.
    pub compile_only: Option<String>,
    hipcc: Vec<String>,
    host_compiler: Vec<String>,
    glibc: Option<String>,
    setuptools: Option<String>,
    wheel: Option<String>,
    /// These paths end up in the libraries.
    root: String,
    torch_folder: String,
}

impl Fingerprint {
    /// The release, if it is a real DTK.
    pub fn dtk(&self) -> Option<&str> {
        (self.vendor == "dtk" && self.compile_only.is_none()).then_some(&self.release)
    }

    /// Whether it has that release or a later one.
    pub fn has_glibc(&self, (major, minor): (u32, u32)) -> bool {
        let glibc = self.glibc.as_deref().unwrap_or("");
        let release = glibc.rsplit(' ').next().unwrap_or("");
        let numbers: Vec<u32> = release.split('.').map_while(|it| it.parse().ok()).collect();
        numbers >= vec![major, minor]
    }

    pub fn torch_folder(&self) -> &str {
        &self.torch_folder
    }

    /// For people, each under a name.
    pub fn versions(&self) -> [(&'static str, String); 4] {
        let [hip, setuptools, glibc] =
            [&self.hip, &self.setuptools, &self.glibc].map(|it| it.as_deref().unwrap_or("none"));
        let origin = match &self.compile_only {
            Some(name) => name.clone(),
            None => format!("{} {}", self.vendor, self.release),
        };
        let Self { python, torch, .. } = self;
        let packages = format!("{python}, torch {torch}, setuptools {setuptools}");
        let host_compiler = self.host_compiler.join("; ");
        [
            ("toolchain", format!("{origin}, HIP {hip}")),
            ("hipcc", self.hipcc.join("; ")),
            ("python", packages),
            ("host", format!("{host_compiler}; {glibc}")),
        ]
    }

    /// The local part of a wheel's version, as in `dtk24041.torch21.gfx906`.
    pub fn local_version(&self, targets: &[String]) -> String {
        let torch = format!("torch{}", self.torch.split('.').take(2).collect::<String>());
        self.local_version_with(torch, targets, true)
    }

    /// That of an archive. One that has nothing to do with HIP runs whatever its toolchain.
    pub fn local_version_without_torch(&self, targets: &[String], uses_hip: bool) -> String {
        self.local_version_with(String::new(), targets, uses_hip)
    }

    fn local_version_with(&self, torch: String, targets: &[String], uses_hip: bool) -> String {
        let toolchain = self
            .compile_only
            .clone()
            .unwrap_or_else(|| format!("{}{}", self.vendor, self.release));
        let mut parts = vec![toolchain.as_str(), &torch];
        parts.extend(targets.iter().map(String::as_str));
        if self.compile_only.is_some() && uses_hip {
            parts.push("compileonly");
        }
        local_version_of(parts.into_iter())
    }
}

/// PEP 440 allows only letters and digits between the dots.
pub fn local_version_of<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let spelt = parts.map(|part| {
        part.to_lowercase()
            .replace('+', "on")
            .replace("k-", "koff")
            .replace("cc-", "ccoff")
    });
    let parts = spelt.map(|part| part.replace(|it: char| !it.is_ascii_alphanumeric(), ""));
    parts
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(".")
}
