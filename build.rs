//! Compiles the emulator's core, which dcuforge carries and links inside each toolchain.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Every toolchain is of this kind.
const TARGET: &str = "x86_64-unknown-linux-gnu";
/// The one to use is chosen where a program runs.
const CORES: [(&str, &str); 2] = [("core-plain.o", "x86-64"), ("core-vector.o", "x86-64-v3")];
/// One object that holds the standard library too, whatever the profile of this build is.
const FLAGS: &str = "emulator/lib.rs --crate-name emulator --edition 2024 --crate-type staticlib --cap-lints allow \
                     -C opt-level=3 -C lto=fat -C codegen-units=1 -C panic=abort -C relocation-model=pic";

fn hash_sources(folder: &Path, hasher: &mut DefaultHasher) {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let is_of_core = |path: &&PathBuf| !["tests", "hip", "torch", "libraries.toml"].iter().any(|it| path.ends_with(it));
    for path in paths.iter().filter(is_of_core) {
        if path.is_dir() { hash_sources(path, hasher) } else { std::fs::read(path).unwrap().hash(hasher) }
    }
}

fn compile_cores(out: &Path) {
    let compilers = CORES.map(|(name, processor)| {
        let mut rustc = Command::new(env::var("RUSTC").unwrap());
        // Without `link` the standard library would stay outside. Each needs a folder for what that leaves.
        rustc.args(FLAGS.split(' ')).args(["--target", TARGET, "--out-dir"]).arg(out.join(processor));
        rustc.arg(format!("-Ctarget-cpu={processor}")).arg(format!("--emit=link,obj={}", out.join(name).display()));
        rustc.spawn().expect("cargo names a rustc")
    });
    for mut compiler in compilers {
        assert!(compiler.wait().unwrap().success(), "the emulator did not compile");
    }
}

fn main() {
    // Cargo does not see the folders that `include_dir!` embeds.
    for folder in
        ["cards", "containers", "cuda-layer", "emulator", "header-shims", "known-faults", "recipes", "rules", "runtime"]
    {
        println!("cargo::rerun-if-changed={folder}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let mut hasher = DefaultHasher::new();
    FLAGS.hash(&mut hasher);
    hash_sources(Path::new("emulator"), &mut hasher);
    let (stamp, key) = (out.join("sources"), hasher.finish().to_string());
    println!("cargo::rustc-env=EMULATOR_CORES_KEY={key}");
    if cfg!(clippy) || ![env::var("HOST"), env::var("TARGET")].contains(&Ok(TARGET.into())) {
        // `--emulate` then says that this binary has no emulator.
        return CORES.iter().for_each(|(name, _)| std::fs::write(out.join(name), "").unwrap());
    }
    // A change to a recipe must not cost the minute that the cores take.
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&key) {
        compile_cores(&out);
        std::fs::write(stamp, key).unwrap();
    }
}
