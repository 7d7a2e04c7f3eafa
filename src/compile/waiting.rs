//! A compiler call inside a user's command. Its launcher runs it under each plan that it is sent, until it gets a verdict.
//!
//! python/launcher/asking.py is the other end. Each message is a line of JSON.

use super::Compiler;
use super::call::{Call, Record};
use crate::error::{Cause, Error, Result};
use crate::model::Fix;
use protocol::Plan;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

#[derive(Deserialize)]
pub struct Greeting {
    /// The source's path, or a link's output.
    pub name: String,
    /// A digest of the source's text and flags, the same wherever it is built.
    pub key: String,
    /// The sandbox's folder that has a copy of the source and its own headers. None for a link, or several sources.
    pub mirror: Option<String>,
    pub is_hip: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Order<'a> {
    Plan(&'a Plan),
    /// Without messages, the launcher ends as its last run did.
    Verdict {
        messages: Option<&'a str>,
    },
}

pub struct WaitingCall {
    stream: Arc<UnixStream>,
    pub greeting: Greeting,
}

/// A launcher sends nothing but the one message that is due, so none is lost with the buffer.
fn receive<T: DeserializeOwned>(stream: &UnixStream) -> Result<T> {
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line)?;
    serde_json::from_str(&line)
        .map_err(|_| Error::failed("the compile was ended").because(Cause::CallEnded))
}

impl WaitingCall {
    pub fn greeted_on(stream: Arc<UnixStream>) -> Result<Self> {
        Ok(Self {
            greeting: receive(&stream)?,
            stream,
        })
    }

    fn send(&self, order: &Order) -> Result<()> {
        let line = serde_json::to_string(order).map_err(io::Error::from)? + "\n";
        Ok((&*self.stream).write_all(line.as_bytes())?)
    }

    pub fn run(
        &self,
        compiler: &Compiler,
        fixes: &BTreeSet<Fix>,
        lanes: &dyn Fn() -> Result<u32>,
    ) -> Result<Call> {
        let (mut plan, _) = compiler.plan(fixes, lanes)?;
        if let Some(mirror) = &self.greeting.mirror {
            plan.tree = compiler.workspace.sandbox.path(mirror);
        }
        self.send(&Order::Plan(&plan))?;
        Ok(receive::<Record>(&self.stream)?
            .into_call(String::new(), &compiler.workspace.survey.facade))
    }

    /// `failure` is what the compiler is to have said, if it is to fail. A launcher that has gone needs no verdict.
    pub fn end(self, failure: Option<&str>) {
        let _ = self.send(&Order::Verdict { messages: failure });
    }
}
