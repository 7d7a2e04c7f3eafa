//! `dcuforge fetch`

use super::building::Args;
use super::console::Console;
use super::narrator::Narrator;
use crate::error::Result;
use crate::request::Purpose;
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let (mut request, unused) = (args.request(Purpose::Fetch, language, console)?, Scratch::new()?);
    request.options.out = unused.path().into();
    let plan = request.resolve()?;
    let tell = |recipe: &str, toolchain: &str| {
        console.result(&format!("{recipe} can be built with {toolchain} and --offline"))
    };
    Runner::new(&plan, &Narrator::aside(console, &plan)).fetch_all(tell).map(|()| 0)
}
