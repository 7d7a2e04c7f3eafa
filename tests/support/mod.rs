//! Runs the real binary on the real engine, each test in a folder and with a cache of its own.
#![allow(dead_code, reason = "each test program uses a part of this")]

pub mod derived;
pub mod generated;
pub mod interface;
pub mod marks;
pub mod recorded;
pub mod relay;
pub mod releases;
pub mod rewrites;
pub mod saves;
pub mod sequences;
pub mod user;
mod web;
mod wheels;

use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_dcuforge");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const OPEN_IMAGE: &str = "dcuforge/open:latest";
pub const OPEN: [&str; 4] = ["--gpu", "Z100L", "--toolchain", "open"];
pub const HIP_6: &str = "open-hip6.2";
pub const FACADE: [&str; 2] = ["--env-script", "/opt/dtk/cuda/env.sh"];
pub const KERNEL: &str =
    "#include <cuda_runtime.h>\n__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n";

/// Paths, with their contents.
type Files = Vec<(String, Vec<u8>)>;

pub struct Bench {
    folder: tempfile::TempDir,
    pub binary: PathBuf,
    pub env: Vec<(String, String)>,
    /// What `build` and `emulate` use.
    pub toolchain: &'static str,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Bench {
    /// For tests that need no image.
    pub fn bare() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("dcuforge-test-")
            .tempdir()
            .unwrap();
        // mmdebstrap's helpers run as other users, and must reach TMPDIR.
        shell(folder.path(), "mkdir tmp; chmod 755 . tmp");
        Self {
            folder,
            binary: BINARY.into(),
            env: Vec::new(),
            toolchain: "open",
        }
    }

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

    pub fn with_toolchain(self, toolchain: &'static str) -> Self {
        Self { toolchain, ..self }
    }

    fn files_under(&self, folders: &str) -> Files {
        let paths = self.shell(&format!("find {folders} -type f"));
        paths
            .lines()
            .map(|path| (path.into(), std::fs::read(self.path(path)).unwrap()))
            .collect()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn text_path(&self, name: &str) -> String {
        self.path(name).to_str().unwrap().into()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Writes the project `tiny`: one extension made of the .cu and .cpp files among these.
    pub fn extension(&self, files: &[(&str, &str)]) {
        self.write("tiny/setup.py", include_str!("setup.py"));
        self.write("tiny/tiny/__init__.py", "");
        files
            .iter()
            .for_each(|(name, text)| self.write(&format!("tiny/{name}"), text));
    }

    /// As `extension`, with a branch for ROCm. So it takes the HIP route.
    pub fn ported_extension(&self, files: &[(&str, &str)]) {
        self.extension(files);
        let branch = "import torch\nIS_ROCM = bool(torch.version.hip)\n";
        self.write("tiny/setup.py", [branch, include_str!("setup.py")].concat());
    }

    /// Writes `tiny.toml`, a recipe for `tiny` that goes on with `rest`.
    pub fn recipe(&self, rest: &str) {
        self.write(
            "tiny.toml",
            format!("format = 1\nname = \"tiny\"\n[source]\npath = \"tiny\"\n{rest}"),
        );
    }

    pub fn torch_folder(&self) -> String {
        let packages = if self.toolchain == "open" {
            "/opt/conda/lib/python3.8/site"
        } else {
            "/usr/lib/python3/dist"
        };
        format!("{packages}-packages/torch")
    }

    /// Writes `tiny.toml` for a project whose steps compile by hand,
    /// which is quicker than importing torch.
    pub fn compile_recipe(&self, steps: &str) {
        self.write(
            "tiny/setup.py",
            "import setuptools\nsetuptools.setup(name='tiny', version='1', py_modules=[])\n",
        );
        let torch = self.torch_folder() + "/include";
        let steps = format!(
            "HIPCC='hipcc --offload-arch=gfx906 -c' TORCH='-std=c++17 -I{torch}'\n\
             {steps}\n\
             python setup.py -q bdist_wheel"
        );
        self.write(
            "tiny.toml",
            format!(
                "format = 1\n\
                 name = 'tiny'\n\
                 gpu-code = false\n\
                 source.path = 'tiny'\n\
                 build.steps = ['''{steps}''']"
            ),
        );
    }

    /// Writes `NAME.toml` and its source, for an archive that needs no compiler:
    /// the quickest build there is.
    pub fn archive_recipe(&self, name: &str, rest: &str) {
        self.write(&format!("{name}/README"), name);
        let head = format!(
            "format = 1\n\
             name = '{name}'\n\
             source.path = '{name}'\n\
             artifact = 'archive'\n\
             gpu-code = false"
        );
        self.write(
            &format!("{name}.toml"),
            format!("{head}\nbuild.steps = ['cp README $PREFIX/{name}']\n{rest}"),
        );
    }

    /// Makes the nodes that stand in for a Hygon card's.
    pub fn stand_in_devices(&self) {
        self.write("host/opt/hyhal/marker", "");
        self.shell("mkdir -p host/dev/dri");
        let nodes = "cd host/dev; for node in kfd mkfd dri/renderD128; do mknod $node c 1 3; done
            chgrp 4242 kfd; chgrp 39 dri/*";
        self.in_image(&["--user", "0"], nodes).expect(0);
    }

    /// Starts a build, and returns once it has printed a line that holds `word`.
    pub fn build_until(&self, what: &str, more: &[&str], word: &str) -> Child {
        let mut command =
            self.command(&[&["build", what, "--json", "-v"], &OPEN[..], more].concat());
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).lines();
        assert!(
            lines.any(|line| line.unwrap().contains(word)),
            "it never printed {word}"
        );
        child
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.push((name.into(), value.into()));
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(args)
            .current_dir(self.folder.path())
            .env("LC_ALL", "C.UTF-8")
            .env_remove("LANGUAGE");
        for (name, folder) in [
            ("CACHE_DIR", "cache"),
            ("CONFIG_DIR", "config"),
            ("HOST_ROOT", "host"),
        ] {
            command.env(format!("DCUFORGE_{name}"), self.path(folder));
        }
        command.env("XDG_DATA_HOME", self.path("data"));
        command
            .env("TMPDIR", self.path("tmp"))
            .envs(self.env.iter().cloned());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// Builds with the open toolchain and `--json`.
    pub fn build(&self, what: &str, more: &[&str]) -> Run {
        self.run(
            &[
                &[
                    "build",
                    what,
                    "--json",
                    "--gpu",
                    "Z100L",
                    "--toolchain",
                    self.toolchain,
                ],
                more,
            ]
            .concat(),
        )
    }

    /// Runs a program on the emulated card, with the open toolchain.
    pub fn emulate(&self, what: &str, more: &[&str]) -> Run {
        self.run(
            &[
                &["run", "--emulate", "--toolchain", self.toolchain, what],
                more,
            ]
            .concat(),
        )
    }

    /// Runs a shell script in the open image, with this folder as its own and dcuforge on PATH.
    pub fn in_image(&self, docker_flags: &[&str], script: &str) -> Run {
        let folder = self.text_path("");
        let mounts = [
            "-v",
            &format!("{folder}:{folder}"),
            "-v",
            &format!("{BINARY}:/usr/local/bin/dcuforge:ro"),
        ];
        let user = format!(
            "{}:{}",
            rustix::process::getuid().as_raw(),
            rustix::process::getgid().as_raw()
        );
        let mut docker = Command::new("docker");
        docker.args([
            "run",
            "--rm",
            "--network",
            "none",
            "--user",
            &user,
            "-e",
            "HOME=/tmp",
            "-w",
            &folder,
        ]);
        docker
            .args(mounts)
            .args(docker_flags)
            .args([OPEN_IMAGE, "bash", "-ec", script])
            .output()
            .unwrap()
            .into()
    }

    pub fn shell(&self, script: &str) -> String {
        shell(self.folder.path(), script)
    }

    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn assert_nothing_left(&self) {
        assert_eq!(
            (self.files_in("dist"), self.files_in("tmp")),
            (vec![], vec![])
        );
    }
}

#[track_caller]
pub fn shell(folder: &Path, script: &str) -> String {
    let mut bash = Command::new("bash");
    for role in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    Run::from(
        bash.args(["-ec", script])
            .current_dir(folder)
            .output()
            .unwrap(),
    )
    .expect(0)
    .stdout
    .trim()
    .into()
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    /// Asserts the exit code, and an error and a hint that hold these words between them.
    #[track_caller]
    pub fn refused(self, code: i32, words: &[&str]) -> Self {
        let run = self.expect(code);
        assert!(
            run.stderr.contains("error: ") && run.stderr.contains("\nhint: "),
            "{}",
            run.stderr
        );
        words
            .iter()
            .for_each(|word| assert!(run.stderr.contains(word), "no `{word}` in\n{}", run.stderr));
        run
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn report(&self) -> Value {
        self.json()["builds"][0].clone()
    }

    pub fn attempts(&self) -> Vec<Value> {
        self.report()["attempts"].as_array().unwrap().clone()
    }

    /// The kinds that the build met, in order and each once.
    pub fn kinds(&self) -> Vec<String> {
        let mut kinds = Vec::new();
        for finding in self
            .attempts()
            .iter()
            .flat_map(|attempt| attempt["findings"].as_array().unwrap().clone())
        {
            let kind = finding["kind"].as_str().unwrap().to_string();
            kinds.extend(Some(kind).filter(|kind| !kinds.contains(kind)));
        }
        kinds
    }

    /// The fixes of the last attempt.
    pub fn fixes(&self) -> Vec<String> {
        serde_json::from_value(self.attempts().last().unwrap()["fixes"].clone()).unwrap()
    }

    pub fn check(&self, name: &str) -> Value {
        self.report()["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|check| check["name"] == name)
            .unwrap()
            .clone()
    }

    pub fn wheel(&self) -> PathBuf {
        self.report()["artifacts"][0]["path"]
            .as_str()
            .unwrap()
            .into()
    }

    pub fn members(&self) -> BTreeMap<String, Vec<u8>> {
        let mut wheel = zip::ZipArchive::new(std::fs::File::open(self.wheel()).unwrap()).unwrap();
        let count = wheel.len();
        let read = |index| {
            let (mut member, mut bytes) = (wheel.by_index(index).unwrap(), Vec::new());
            member.read_to_end(&mut bytes).unwrap();
            (member.name().unwrap().to_string(), bytes)
        };
        (0..count).map(read).collect()
    }

    pub fn lock(&self) -> Value {
        let (_, text) = self
            .members()
            .into_iter()
            .find(|(name, _)| name.ends_with("/dcuforge-lock.json"))
            .unwrap();
        serde_json::from_slice(&text).unwrap()
    }

    pub fn libraries(&self) -> BTreeMap<String, Vec<u8>> {
        self.members()
            .into_iter()
            .filter(|(name, _)| name.ends_with(".so"))
            .collect()
    }
}

/// Where tests/install-engines put Apptainer and environment modules.
pub fn engines() -> String {
    std::fs::canonicalize(format!("{CHECKOUT}/target/engines"))
        .unwrap()
        .display()
        .to_string()
}

pub fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

/// The containers of one dcuforge process.
pub fn containers_of(process: u32) -> String {
    shell(
        Path::new("/"),
        &format!("docker ps -aq --filter name=dcuforge-{process}-"),
    )
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Asserts that the facade's clash is met and repaired, and the wheel holds gfx906 code.
pub fn build_torch_scatter(bench: &Bench, more: &[&str]) -> Run {
    let run = bench
        .build("torch-scatter", &[&FACADE, more].concat())
        .expect(0);
    assert_eq!(run.kinds(), ["vector-type-redefinition"]);
    assert_eq!(run.report()["warnings"], serde_json::json!([]));
    let name = "torch_scatter-2.1.2+open.torch21.gfx906.compileonly-cp38-cp38-linux_x86_64.whl";
    assert_eq!(run.wheel(), bench.path("dist").join(name));
    let with_code = run
        .libraries()
        .values()
        .filter(|bytes| holds(bytes, "amdgcn-amd-amdhsa--gfx906"))
        .count();
    assert_eq!(with_code, 3);
    run
}

pub fn assert_trains_as_on_an_nvidia_card(bench: &Bench) {
    bench.write("device.py", include_str!("../programs/device.py"));
    let run = bench
        .run(&[
            "run",
            "--emulate",
            "--toolchain",
            bench.toolchain,
            "--",
            "python",
            "device.py",
        ])
        .expect(0);
    assert_eq!(run.stdout, include_str!("../programs/device.txt"));
}
