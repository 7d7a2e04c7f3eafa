//! Fills the cache that all packages share, in a sandbox that has nothing of any package.
//!
//! The launcher's cache/shared.rs is the other end. It leaves a file for each request, and waits
//! until that is gone.

use crate::compile::{Compiler, Request, Settings};
use crate::error::Result;
use crate::model::{Env, Recipe};
use crate::pipeline::caches::trim_cache_folder;
use crate::pipeline::prepare::Sandboxes;
use crate::sandbox::{Command, Needs};
use crate::toolchain::Workspace;
use protocol::REQUESTS;
use regex::Regex;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::SystemTime;

/// What the launcher's subcommand `requests` prints.
static MAKE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([0-9a-f]{32})\.make (.*)").expect("valid"));
static USED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[0-9a-f]{32}\.used ([a-z]+-[0-9a-f]{32}/[0-9a-f-]+\.(?:entry|pch))$")
        .expect("valid")
});

/// A sandbox's folder of requests. Whatever waits on it ends when it goes.
struct Requests<'a>(&'a Workspace);

impl<'a> Requests<'a> {
    fn open(workspace: &'a Workspace) -> Self {
        let requests = Self(workspace);
        requests.run(&["mkdir", "-p", REQUESTS]);
        requests
    }

    /// Where one fails, a launcher finds nothing in the shared cache, and makes the headers itself.
    fn run(&self, argv: &[&str]) {
        let _ = self.0.run(&Command::new(argv.iter().copied()), |_| Ok(()));
    }

    fn answer(&self, name: &str, do_headers_compile: bool) {
        let asked = format!("{REQUESTS}/{name}.make");
        let failed = format!("{REQUESTS}/{name}.failed");
        if do_headers_compile {
            self.run(&["rm", "-f", &asked])
        } else {
            self.run(&["mv", &asked, &failed])
        }
    }

    /// Passes on those that may be carried out, until the folder goes.
    fn listen(&self, shared: &Path, accepted: Sender<(String, Request)>) {
        let each_line = |line: &str| {
            if let Some(parts) = MAKE.captures(line) {
                match Request::checked(&parts[2]) {
                    Some(request) => _ = accepted.send((parts[1].into(), request)),
                    None => {
                        tracing::debug!("these headers are not shared: {}", &parts[2]);
                        self.answer(&parts[1], true)
                    }
                }
            } else if let Some(parts) = USED.captures(line) {
                let _ = std::fs::File::open(shared.join(&parts[1]))
                    .and_then(|it| it.set_modified(SystemTime::now()));
            }
            Ok(())
        };
        // After --timeout, for one, nobody would answer.
        let outcome = self.0.run(&self.0.launcher("requests"), each_line);
        if !outcome.is_ok_and(|outcome| outcome.code == 0) {
            self.close();
        }
    }

    /// A launcher may be writing to it, which can fail a removal but not a renaming.
    fn close(&self) {
        self.run(&["mv", "-T", REQUESTS, &format!("{REQUESTS}-closed")]);
    }
}

struct Closing<'a>(&'a Requests<'a>);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Answers the launchers of `workspace` while `work` runs. `settings` are those of its compiler.
pub fn with_shared_headers<'a, T>(
    sandboxes: &Sandboxes,
    recipe: &Recipe,
    workspace: &Workspace,
    settings: impl FnOnce() -> Settings<'a> + Send,
    work: impl FnOnce() -> T,
) -> T {
    // OS packages change the toolchain's own files.
    let can_share = sandboxes.image.is_some() && recipe.os_packages.is_empty();
    let Some(shared) = &sandboxes.caches.shared_headers().filter(|_| can_share) else {
        return work();
    };
    let requests = &Requests::open(workspace);
    let (sender, accepted) = channel();
    std::thread::scope(|scope| {
        let _closing = Closing(requests);
        scope.spawn(|| requests.listen(shared, sender));
        scope.spawn(move || serve(sandboxes, settings(), requests, accepted, shared));
        work()
    })
}

/// A build that finds all its headers needs no further sandbox.
fn serve(
    sandboxes: &Sandboxes,
    settings: Settings,
    requests: &Requests,
    accepted: Receiver<(String, Request)>,
    shared: &Path,
) {
    let mut accepted = accepted.into_iter().peekable();
    if accepted.peek().is_none() {
        return;
    }
    if let Err(error) = fill(sandboxes, settings, requests, &mut accepted, shared) {
        tracing::debug!("no headers are shared: {}", error.message);
        for (name, _) in accepted {
            requests.answer(&name, true);
        }
    }
}

fn fill(
    sandboxes: &Sandboxes,
    settings: Settings,
    requests: &Requests,
    accepted: impl Iterator<Item = (String, Request)>,
    shared: &Path,
) -> Result<()> {
    let workspace = sandboxes.open(Needs {
        cache: Some(shared),
        memory: settings.memory,
        ..Needs::default()
    })?;
    let settings = Settings {
        env: Env::new(),
        shared_cache: None,
        ..settings
    };
    let compiler = &Compiler::install(&workspace, settings)?;
    let env = &compiler.put_plan(&BTreeSet::new())?;
    let own = Requests::open(&workspace);
    std::thread::scope(|scope| {
        // It ends what is still being made when the build is over.
        let _closing = Closing(&own);
        for (name, request) in accepted {
            scope.spawn(move || {
                requests.answer(&name, compiler.fill(&request, env).unwrap_or(true))
            });
        }
    });
    trim_cache_folder(&workspace, shared);
    Ok(())
}
