//! A root as dcuforge lays it out for a build with no container. The toolchain, the cache and a
//! user's project lie outside it.

use crate::folder::Folder;
use protocol::{Env, Plan, Record};
use std::process::{Command, Output};

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Sandbox {
    pub outside: Folder,
    /// Where the compiler runs.
    pub project: Folder,
    pub plan: Plan,
    pub env: Env,
}

impl Sandbox {
    pub fn new() -> Self {
        let (outside, launcher) = (Folder::new(), concat!(env!("OUT_DIR"), "/launcher"));
        outside.shell(&format!(
            "mkdir -p work/runtime work/calls work/tree toolchain cache
            cp -r '{CHECKOUT}'/runtime/precompiled work/runtime
            ln -s '{launcher}' work/{}",
            protocol::LAUNCHER
        ));
        let plan = Plan {
            tree: outside.path("work/tree"),
            root: outside.path("toolchain"),
            shadow: outside.path("work/shadow"),
            cache: Some(outside.path("cache")),
            python: "python3".into(),
            jobs: 1,
            ..Plan::default()
        };
        let env = Env::from([("PATH".into(), std::env::var("PATH").unwrap())]);
        Self {
            outside,
            project: Folder::new(),
            plan,
            env,
        }
    }

    /// Writes a program of the toolchain, and returns its path.
    pub fn install(&self, name: &str, script: &str) -> String {
        let text = self
            .outside
            .write("script", format!("#!/bin/sh\n{script}\n"));
        // A file that this process wrote would be busy while another test starts a program.
        self.outside
            .shell(&format!("install {text} toolchain/{name}"));
        self.outside.path(&format!("toolchain/{name}"))
    }

    pub fn in_project(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(&self.project.top);
        command
    }

    pub fn launcher(&self, subcommand: &str) -> Command {
        self.outside
            .write("work/plan.json", serde_json::to_vec(&self.plan).unwrap());
        let mut launcher =
            self.in_project(&self.outside.path(&format!("work/{}", protocol::LAUNCHER)));
        launcher.arg(subcommand);
        launcher
    }

    pub fn try_to_compile(&self, line: &str) -> Output {
        self.launcher("compile")
            .args(shlex::split(line).unwrap())
            .output()
            .unwrap()
    }

    pub fn compile(&self, line: &str) -> Record {
        let output = self.try_to_compile(line);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        self.read_last_record()
    }

    pub fn read_last_record(&self) -> Record {
        serde_json::from_slice(&std::fs::read(self.last_record()).unwrap()).unwrap()
    }

    pub fn last_record(&self) -> String {
        self.outside.shell("ls $PWD/work/calls/* | tail -1")
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.project.path(name)).unwrap()
    }
}
