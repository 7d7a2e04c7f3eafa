//! Runs the CUDA layer on a compile. If that changes the source, a copy is compiled in its place.

use super::source_copy::SourceCopy;
use super::translator::{Translator, texts_of};
use crate::command_line::{CommandLine, Flag, words_of};
use crate::files::Lock;
use crate::os_text::os;
use crate::patterns::Lazy;
use crate::{digest, paths, work};
use anyhow::Result;
use bstr::ByteSlice;
use protocol::{Env, Plan, Ported};

/// The compiler's own words around the reason of a stop.
static AROUND_REASON: Lazy =
    Lazy::new("call to .* declared with 'error' attribute: (cannot keep CUDA's meaning)");
static FOR_LINKER: Lazy = Lazy::new("^(-o|-[lL].*|-Wl,.*|-Xlinker|-shared|[^-].*)$");

/// The layer settles each source by itself. So a call with several becomes one for each, and their
/// link.
pub fn one_call_per_source(command: &CommandLine, plan: &Plan) -> Result<Vec<CommandLine>> {
    let (flags, sources) = (command.flags(), command.sources());
    let has_cuda = command.is_hip() && sources.iter().any(|it| it.to_lowercase().ends_with(".cu"));
    let only_preprocesses = command.has_any(&["-E", "-M", "-MM"]);
    if plan.cuda_layer.is_none() || sources.len() < 2 || !has_cuda || only_preprocesses {
        return Ok(vec![command.clone()]);
    }
    if command.has_any(&["-c", "-S"]) {
        let alone = |source: &&str| {
            let kept = flags
                .iter()
                .filter(|flag| !flag.is_source() || flag.name == *source);
            command.with_args(words_of(kept))
        };
        return Ok(sources.iter().map(alone).collect());
    }
    let key = digest::key(&(paths::current_folder(), command.words()));
    let folder = paths::join(&work::ported(), &key);
    fs_err::create_dir_all(&folder)?;
    let for_compiles = flags.iter().filter(|flag| !FOR_LINKER.matches(&flag.name));
    let compiler = command.with_args(words_of(for_compiles));
    let (mut calls, mut for_link) = (Vec::new(), Vec::new());
    for flag in flags.iter().filter(|flag| !flag.starts_with(&["-x"])) {
        if flag.is_source() {
            let object = format!("{folder}/{}.o", calls.len());
            calls.push(compiler.followed_by(["-c", &flag.name, "-o", &object]));
            for_link.push(Flag::new(object));
        } else {
            for_link.push(flag.clone());
        }
    }
    calls.push(command.with_args(words_of(&for_link)));
    Ok(calls)
}

/// A compile as the layer has left it. Its copies stay as they are until this is dropped.
pub struct Porting {
    pub command: CommandLine,
    /// None if the layer has left the compile alone.
    pub account: Option<Ported>,
    pub diff: String,
    /// Set if that is compiled in the source's place.
    copy: Option<SourceCopy>,
    _lock: Option<Lock>,
}

impl Porting {
    pub fn of(command: CommandLine, env: &Env, plan: &Plan) -> Result<Self> {
        let copy = SourceCopy::of(&command, plan, &work::ported());
        let copy = copy.filter(|copy| !copy.source.ends_with(".c"));
        let untouched = Self {
            command,
            account: None,
            diff: String::new(),
            copy: None,
            _lock: None,
        };
        let (Some(layer), Some(copy)) = (&plan.cuda_layer, copy) else {
            return Ok(untouched);
        };
        let lock = copy.lock()?;
        let translator = Translator {
            copy: &copy,
            env,
            plan,
            layer,
        };
        let Some(answer) = translator.answer()? else {
            return Ok(untouched);
        };
        let (mut command, is_changed) = (untouched.command, !answer.texts.is_empty());
        if is_changed {
            copy.fill(&texts_of(&answer.texts))?;
            let original = std::mem::replace(&mut command, copy.command_for_copy()?);
            // The copy has another ending, so the compiler would make up another name.
            if original.has_any(&["-c"]) && original.output().is_none() {
                command = command.followed_by(["-o".into(), original.object()]);
            }
        }
        let mut args = vec![format!("-I{}/include", layer.folder)];
        args.extend(answer.flags.before);
        args.extend_from_slice(command.args());
        args.extend(answer.flags.after);
        Ok(Self {
            command: command.with_args(args),
            account: Some(answer.account),
            diff: answer.diff.bytes().to_str_lossy().into(),
            copy: is_changed.then_some(copy),
            _lock: Some(lock),
        })
    }

    /// With the paths of the originals, and the layer's reasons in its own words.
    pub fn messages_as_users(&self, messages: &str) -> String {
        let messages = match &self.copy {
            Some(copy) => copy.as_users(messages),
            None => messages.into(),
        };
        AROUND_REASON
            .replace_all(&messages, b"$1")
            .to_str_lossy()
            .into()
    }

    /// make must see a change to the originals.
    pub fn mend_depfile(&self) -> Result<()> {
        let Some(copy) = self
            .copy
            .as_ref()
            .filter(|_| self.command.has_any(&["-MD", "-MMD"]))
        else {
            return Ok(());
        };
        let beside_object = paths::with_extension(&self.command.object(), "d");
        let depfile = self.command.depfile().unwrap_or(&beside_object);
        if paths::exists(depfile) {
            fs_err::write(os(depfile), copy.as_users(fs_err::read(os(depfile))?))?;
        }
        Ok(())
    }
}
