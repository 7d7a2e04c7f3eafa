//! Benches whose caches begin with what nearly every test would make again.

use super::{Bench, HIP_6, KERNEL};
use std::sync::LazyLock;

/// Paths, with their contents.
type Files = Vec<(String, Vec<u8>)>;

impl Bench {
    /// Has the open toolchain's image made first, once.
    pub fn new() -> Self {
        // What nearly every test would make again is handed on: the probes' answers,
        // and the object of KERNEL.
        static SEEDS: LazyLock<[Files; 2]> = LazyLock::new(|| {
            let bench = Bench::bare();
            bench.extension(&[("kernel.cu", KERNEL)]);
            bench.archive_recipe("plain", "");
            bench.build("tiny", &["plain.toml"]).expect(0);
            let own = bench.objects_of_tiny(None);
            let objects = bench
                .files_under(&own)
                .into_iter()
                .map(|(path, bytes)| (path.replace(&own, ""), bytes));
            [bench.files_under("cache/probes"), objects.collect()]
        });
        let (bench, [probes, objects]) = (Self::bare(), &*SEEDS);
        probes
            .iter()
            .for_each(|(path, contents)| bench.write(path, contents));
        for own in [None, Some("tiny.toml")].map(|recipe| bench.objects_of_tiny(recipe)) {
            objects
                .iter()
                .for_each(|(path, contents)| bench.write(&format!("{own}{path}"), contents));
        }
        bench
    }

    /// That package's own folder in the cache, named as in src/pipeline/caches.rs.
    fn objects_of_tiny(&self, recipe: Option<&str>) -> String {
        use sha2::Digest;
        let (source, recipe) = (self.path("tiny"), recipe.map(|name| self.path(name)));
        let owner = serde_json::json!(["tiny", {"folder": source}, null, recipe, null]);
        format!(
            "cache/compiled/package-{}",
            hex::encode(&sha2::Sha256::digest(owner.to_string())[..10])
        )
    }

    /// With the emulated card and torch's device for it, which are linked once.
    pub fn with_emulator() -> Self {
        static SEEDS: LazyLock<Files> = LazyLock::new(|| {
            let bench = Bench::new();
            bench
                .run(&["run", "--emulate", "--toolchain", "open", "--", "true"])
                .expect(0);
            bench.files_under("cache/emulator")
        });
        let bench = Self::new();
        SEEDS
            .iter()
            .for_each(|(path, contents)| bench.write(path, contents));
        bench
    }

    /// As `with_emulator`, but with HIP 6.2.
    pub fn with_hip_6() -> Self {
        static SEEDS: LazyLock<Files> = LazyLock::new(|| {
            let bench = Bench::bare().with_toolchain(HIP_6);
            bench
                .run(&["run", "--emulate", "--toolchain", HIP_6, "--", "true"])
                .expect(0);
            bench.files_under("cache/probes cache/emulator")
        });
        let bench = Self::bare().with_toolchain(HIP_6);
        SEEDS
            .iter()
            .for_each(|(path, contents)| bench.write(path, contents));
        bench
    }

    fn files_under(&self, folders: &str) -> Files {
        let paths = self.shell(&format!("find {folders} -type f"));
        paths
            .lines()
            .map(|path| (path.into(), std::fs::read(self.path(path)).unwrap()))
            .collect()
    }
}
