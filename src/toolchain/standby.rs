//! A program of runtime/ that is started early, so that its slow imports are over when its
//! arguments are known.

use super::Workspace;
use crate::error::Result;
use crate::sandbox::Command;
use crate::system::process::Outcome;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

const WAITING_LINES: usize = 1000;

pub struct Standby {
    workspace: Arc<Workspace>,
    /// Without arguments.
    program: Command,
    orders: String,
    /// Until it has been given its orders.
    waiting: Option<(JoinHandle<Result<Outcome>>, Receiver<String>)>,
}

impl Standby {
    /// `program` is a Python and its script, which will import `module`.
    pub fn start(workspace: Arc<Workspace>, program: Command, module: &str) -> Self {
        let orders = workspace.sandbox.path(&format!("orders-{module}"));
        let command = workspace
            .program("standby.py")
            .args([module, &orders, &program.argv[1]])
            .in_env(&program.env);
        let (sender, lines) = sync_channel(WAITING_LINES);
        let shared = workspace.clone();
        let thread = std::thread::spawn(move || {
            shared.run(&command, |line| {
                // Nobody reads what a dismissed one says.
                let _ = sender.send(line.into());
                Ok(())
            })
        });
        Self {
            workspace,
            program,
            orders,
            waiting: Some((thread, lines)),
        }
    }

    pub fn can_run(&self, command: &Command) -> bool {
        let has_arguments = command
            .argv
            .strip_prefix(&self.program.argv[..])
            .is_some_and(|rest| !rest.is_empty());
        let is_alive = self
            .waiting
            .as_ref()
            .is_some_and(|(thread, _)| !thread.is_finished());
        has_arguments && command.env == self.program.env && is_alive
    }

    /// As `Workspace::run`, for a command that it can run.
    pub fn run(
        mut self,
        command: &Command,
        mut each_line: impl FnMut(&str) -> Result<()>,
    ) -> Result<Outcome> {
        let given = self.give_orders(&command.argv[self.program.argv.len()..])?;
        if given.code != 0 {
            return Ok(given);
        }
        let (thread, lines) = self.waiting.take().expect("it can run the command");
        let passed_on = lines.into_iter().try_for_each(|line| each_line(&line));
        passed_on.and(thread.join().expect("running a command does not panic"))
    }

    fn give_orders(&self, arguments: &[String]) -> Result<Outcome> {
        let program = self.workspace.program("give_orders.sh");
        let command = program.args([&self.orders]).args(arguments);
        self.workspace.run(&command, |_| Ok(()))
    }
}

/// Its thread holds the sandbox, which must not outlive the build.
impl Drop for Standby {
    fn drop(&mut self) {
        let Some((thread, lines)) = self.waiting.take() else {
            return;
        };
        drop(lines);
        if thread.is_finished() || self.give_orders(&[]).is_ok_and(|given| given.code == 0) {
            let _ = thread.join();
        }
    }
}
