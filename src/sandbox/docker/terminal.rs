//! Joins dcuforge's input, output and terminal to a command in a container.

use super::api::{call, engine_error};
use crate::error::Result;
use crate::system::ASYNC;
use crate::system::cleanup::{Guard, guarded};
use bollard::Docker;
use bollard::container::LogOutput;
use bollard::exec::StartExecResults;
use bollard::query_parameters::ResizeExecOptions;
use futures_util::StreamExt;
use rustix::termios::{OptionalActions, tcgetattr, tcgetwinsize, tcsetattr};
use std::io::{self, IsTerminal, Write};
use tokio::io::AsyncWriteExt;
use tokio::signal::unix::{SignalKind, signal};

pub fn is_present() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Keys go to the container's terminal as they are typed.
fn raw_mode() -> Result<Guard> {
    let make = || {
        let before = tcgetattr(io::stdin()).map_err(io::Error::from)?;
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(io::stdin(), OptionalActions::Now, &raw).map_err(io::Error::from)?;
        let restore = move || _ = tcsetattr(io::stdin(), OptionalActions::Now, &before);
        Ok(((), restore))
    };
    let ((), guard) = guarded(make)?;
    Ok(guard)
}

async fn follow_size(client: Docker, exec: String) -> Option<()> {
    let mut changes = signal(SignalKind::window_change()).ok()?;
    loop {
        let size = tcgetwinsize(io::stdout()).ok()?;
        let options = ResizeExecOptions {
            h: size.ws_row.into(),
            w: size.ws_col.into(),
        };
        let _ = client.resize_exec(&exec, options).await;
        changes.recv().await?;
    }
}

pub fn join(client: &Docker, exec: &str) -> Result<()> {
    let StartExecResults::Attached {
        mut output,
        mut input,
    } = call("run a shell", client.start_exec(exec, None))?
    else {
        return Ok(());
    };
    let _raw = is_present().then(raw_mode).transpose()?;
    ASYNC.spawn(follow_size(client.clone(), exec.into()));
    ASYNC.spawn(async move {
        tokio::io::copy(&mut tokio::io::stdin(), &mut input).await?;
        input.shutdown().await
    });
    while let Some(chunk) = ASYNC.block_on(output.next()) {
        match chunk.map_err(|error| engine_error("pass on the shell's output", error))? {
            LogOutput::StdErr { message } => io::stderr().write_all(&message)?,
            other => {
                io::stdout().write_all(other.as_ref())?;
                io::stdout().flush()?;
            }
        }
    }
    Ok(())
}
