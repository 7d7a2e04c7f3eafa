//! A user without root, with Podman and Apptainer and an empty home.

use super::{Bench, Run};
use std::process::Command;

pub const PROGRAM: &str = "../dcuforge";
const NAME: &str = "dcuforge-test";

pub struct User<'a>(&'a Bench);

impl<'a> User<'a> {
    /// Its commands run in the bench's folder `home`.
    pub fn new(bench: &'a Bench) -> Self {
        // The checkout may be closed to it.
        bench.write("containers.conf", include_str!("containers.conf"));
        bench.shell(&format!("cp {} dcuforge", super::BINARY));
        bench.shell(&format!(
            "mkdir -p home/run; chmod -R a+rX .; [ $(id -u) != 0 ] || chown -R {NAME}: home"
        ));
        Self(bench)
    }

    pub fn command(&self, program: &str, is_offline: bool) -> Command {
        let is_root = rustix::process::getuid().is_root();
        let mut words = vec!["env"];
        if is_offline {
            words.extend(if is_root {
                &["unshare", "-n"][..]
            } else {
                &["unshare", "-cn"]
            });
        }
        if is_root {
            words.extend([
                "setpriv",
                "--reuid",
                NAME,
                "--regid",
                NAME,
                "--clear-groups",
            ]);
        }
        let mut command = Command::new(words[0]);
        let home = self.0.path("home");
        command
            .args(&words[1..])
            .arg(program)
            .current_dir(&home)
            .env("HOME", &home)
            .env("STORAGE_DRIVER", "overlay");
        command
            .env("XDG_RUNTIME_DIR", home.join("run"))
            .env("CONTAINERS_CONF", self.0.path("containers.conf"));
        command.env("DCUFORGE_APPTAINER", super::engines() + "/bin/apptainer");
        command
            .env("PATH", "/usr/local/bin:/usr/bin:/usr/sbin:/bin")
            .envs(self.0.env.iter().cloned());
        for name in [
            "USER",
            "LOGNAME",
            "XDG_CACHE_HOME",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "APPTAINER_CACHEDIR",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(PROGRAM, false)
            .args(args)
            .output()
            .unwrap()
            .into()
    }

    pub fn run_offline(&self, args: &[&str]) -> Run {
        self.command(PROGRAM, true)
            .args(args)
            .output()
            .unwrap()
            .into()
    }
}

impl Drop for User<'_> {
    /// Podman's files belong to subordinate users, and it keeps a process for their namespace.
    fn drop(&mut self) {
        let script = "[ -d .local/share/containers ] || exit 0
            podman unshare rm -rf .local/share/containers; kill $(cat $(find run -name pause.pid))";
        let _ = self.command("bash", false).args(["-c", script]).output();
    }
}
