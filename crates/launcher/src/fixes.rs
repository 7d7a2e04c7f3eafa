//! Applies the plan's fixes to a compiler's arguments and environment.

use crate::command_line::{CommandLine, Flag};
use crate::os_text;
use crate::python_regex::Pattern;
use crate::{digest, paths};
use anyhow::Result;
use protocol::{CUDA_FLAG, Compiler, Env, FlagChange, INCLUDE_VARIABLES, Plan, TOOLKIT};

/// With one of these, the compiler stops before the link.
pub const NOT_LINKING: [&str; 6] = ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"];

fn without_include_folders(args: &[String], hidden: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        let mut flag = Flag::new(arg);
        if flag.include_folder() == Some("") {
            flag.value = rest.next().cloned();
        }
        let folder = flag.include_folder();
        if !folder.is_some_and(|folder| paths::is_within(folder, hidden)) {
            kept.extend(flag.words().cloned());
        }
    }
    kept
}

fn compiled<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<Vec<Pattern>> {
    patterns.into_iter().map(|it| Pattern::new(it)).collect()
}

fn matches_any(patterns: &[Pattern], arg: &str) -> Result<bool> {
    for pattern in patterns {
        if pattern.is_full_match(arg)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn after_drops_and_replacements(args: Vec<String>, change: &FlagChange) -> Result<Vec<String>> {
    let dropped = compiled(&change.drop)?;
    let dropped_with_value = compiled(&change.drop_with_value)?;
    let replaced = compiled(change.replace.keys())?;
    let replacement_of = |arg: String| -> Result<String> {
        for (pattern, template) in replaced.iter().zip(change.replace.values()) {
            if let Some(replacement) = pattern.expand_full_match(&arg, template)? {
                return Ok(replacement);
            }
        }
        Ok(arg)
    };
    let mut kept = Vec::new();
    let mut rest = args.into_iter();
    while let Some(arg) = rest.next() {
        if matches_any(&dropped_with_value, &arg)? {
            rest.next();
        } else if !matches_any(&dropped, &arg)? {
            kept.push(replacement_of(arg)?);
        }
    }
    Ok(kept)
}

/// Clang's own id hashes the flags too, so a fix would change the bytes of files that it does not
/// touch.
fn unit_id(source: &str, args: &[String], plan: &Plan) -> String {
    // Only this spelling of the output counts: the id is in the bytes of wheels that must rebuild.
    let named = args.windows(2).find(|pair| pair[0] == "-o");
    let output = named.map_or(".", |pair| &pair[1]);
    let names = [source, output].map(|path| paths::relative(&paths::real(path), &plan.tree));
    digest::sha256(os_text::bytes(&names.join("\0")))[..16].into()
}

pub fn fixed_command(command: &CommandLine, plan: &Plan) -> Result<CommandLine> {
    let (sources, is_hip) = (command.sources(), command.is_hip());
    let has_cxx = sources.iter().any(|source| !source.ends_with(".c"))
        || !sources.is_empty() && command.args().iter().any(|it| it.starts_with(CUDA_FLAG));
    let is_c = !sources.is_empty() && !has_cxx;
    let links = !command.has_any(&NOT_LINKING);
    let this_compiler = if is_hip {
        Compiler::Hip
    } else {
        Compiler::Host
    };
    let applies = |change: &&FlagChange| [Compiler::All, this_compiler].contains(&change.compiler);

    let mut args = without_include_folders(command.args(), &plan.hidden_includes);
    // All drops come first, so that one fix does not drop what another adds.
    for change in plan.flags.iter().filter(applies) {
        args = after_drops_and_replacements(args, change)?;
    }
    for change in plan.flags.iter().filter(applies) {
        // What is added is for C++ compiles, or for links: C would refuse it.
        let is_wanted = if change.link { links } else { has_cxx };
        if is_wanted {
            let at = if change.first { 0 } else { args.len() };
            args.splice(at..at, change.add.iter().cloned());
        }
    }
    // With no target named, hipcc would ask for this machine's card.
    let names_target = args.iter().any(|arg| Flag::new(arg).targets().is_some());
    if is_hip && !is_c && !names_target {
        let targets = plan.targets.iter();
        args.extend(targets.map(|target| format!("--offload-arch={}", target.id)));
    }
    if has_cxx {
        args.splice(..0, plan.leading_flags.iter().cloned());
    }
    let has_own_id = args.iter().any(|arg| arg.starts_with("-cuid"));
    if let [source] = sources[..]
        && is_hip
        && plan.takes_cuid
        && !has_own_id
    {
        args.push(format!("-cuid={}", unit_id(source, &args, plan)));
    }
    Ok(command.with_args(args))
}

/// The real compiler gets the real root, and then the fixes.
pub fn fixed_env(env: &Env, plan: &Plan) -> Env {
    let mut env = env.clone();
    for (name, value) in &plan.root_variables {
        match value {
            Some(value) => env.insert(name.clone(), value.clone()),
            None => env.remove(name),
        };
    }
    let path = env.remove("PATH").unwrap_or_default();
    let toolkit = paths::join(paths::folder(&plan.shadow), &format!("{TOOLKIT}/bin"));
    let real_path: Vec<_> = path
        .split(':')
        .filter(|entry| !entry.starts_with(&plan.shadow) && **entry != toolkit)
        .collect();
    env.insert("PATH".into(), real_path.join(":"));
    env.insert("LANGUAGE".into(), "C".into());
    // Huge pages spare a compiler a tenth of its time. A glibc before 2.35 ignores this.
    env.entry("GLIBC_TUNABLES".into())
        .or_insert("glibc.malloc.hugetlb=1".into());
    for name in INCLUDE_VARIABLES {
        let value = env.remove(name).unwrap_or_default();
        let mut folders = Vec::new();
        if name == "CPATH" {
            folders.extend(plan.overlays.iter().map(String::as_str));
        }
        let is_visible = |folder: &&str| !paths::is_within(folder, &plan.hidden_includes);
        folders.extend(paths::listed(&value).filter(is_visible));
        if !folders.is_empty() {
            env.insert(name.into(), folders.join(":"));
        }
    }
    env
}
