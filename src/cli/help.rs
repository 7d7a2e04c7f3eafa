//! How `--help` is laid out: the flags under headings, the few that `-h` shows, and an example for
//! each command.

use clap::Command;

/// In the order in which they are shown.
const HEADINGS: [(&str, &str); 8] = [
    (
        "Source",
        "requirement editable no-deps source build-arg hip-flag host-flag os-package \
         python-package offline",
    ),
    ("Card", "gpu arch test no-card-test"),
    (
        "Running",
        "run self-test program with mount shm-size emulate no-sanitize kernel-timeout \
         emulator-threads emulator-cards",
    ),
    (
        "Toolchain",
        "toolchain image engine module dtk-root python env-script env host-compiler work-dir",
    ),
    ("Repair", "no-repair max-attempts route lanes"),
    ("Resources", "jobs memory timeout plain cache-size"),
    ("Output", "out inplace emit with-image json dry-run"),
    (
        "Slurm",
        "slurm partition account time gres gres-for-all sbatch-arg",
    ),
];

/// Of the flags under those headings, what a first build needs.
const IN_SHORT_HELP: [&str; 13] = [
    "requirement",
    "editable",
    "python",
    "gpu",
    "run",
    "self-test",
    "with",
    "emulate",
    "toolchain",
    "image",
    "engine",
    "out",
    "with-image",
];

/// A command with no more flags than this shows them in one list.
const MOST_IN_ONE_LIST: usize = 12;

const EXAMPLES: [(&str, &str); 18] = [
    ("install", ". --gpu Z100L"),
    (
        "build",
        "torch-scatter --gpu Z100L --toolchain dtk24.04.1-torch2.1",
    ),
    ("run", "vector-add --emulate --gpu Z100L --toolchain open"),
    ("diagnose", "build.log"),
    ("explain", "vector-type-redefinition"),
    ("inspect", "ops.whl --gpu Z100L"),
    ("rebuild", "ops.whl"),
    ("test", "ops.whl --source . -- python test.py"),
    ("shell", "torch-scatter --gpu Z100L --toolchain open"),
    ("doctor", "--run --toolchain dtk24.04.1-torch2.1"),
    ("fetch", "torch-scatter --toolchain dtk24.04.1-torch2.1"),
    (
        "bundle",
        "torch-scatter --gpu Z100L --toolchain dtk24.04.1-torch2.1 --with-image",
    ),
    ("init", "torch-scatter==2.1.2"),
    ("index", "dist"),
    ("list", "toolchains"),
    ("clean", "logs --dry-run"),
    (
        "completions",
        "bash > ~/.local/share/bash-completion/completions/dcuforge",
    ),
    ("man", "| man -l -"),
];

fn with_example(command: Command, (name, arguments): (&str, &str)) -> Command {
    command.after_help(format!("Example:\n  dcuforge {name} {arguments}"))
}

fn under_headings(mut command: Command) -> Command {
    let placed = HEADINGS
        .iter()
        .flat_map(|(heading, flags)| flags.split(' ').map(move |flag| (*heading, flag)));
    for (place, (heading, flag)) in placed.enumerate() {
        let Some(id) = command
            .get_arguments()
            .find(|it| it.get_long() == Some(flag))
            .map(|it| it.get_id().clone())
        else {
            continue;
        };
        // This moves the flag to the end, and clap shows headings in the order of their first
        // flags.
        command = command.mut_arg(id, |argument| {
            argument
                .help_heading(heading)
                .display_order(place)
                .hide_short_help(!IN_SHORT_HELP.contains(&flag))
        });
    }
    command
}

pub fn arranged(parser: Command) -> Command {
    with_example(parser, EXAMPLES[0]).mut_subcommands(|command| {
        let command = if command.get_arguments().count() > MOST_IN_ONE_LIST {
            under_headings(command)
        } else {
            command
        };
        match EXAMPLES
            .into_iter()
            .find(|(name, _)| *name == command.get_name())
        {
            Some(example) => with_example(command, example),
            None => command,
        }
    })
}

#[test]
fn every_command_has_an_example_that_parses() {
    let parser = super::parser();
    for command in parser
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
    {
        let example = command.get_after_help().unwrap().to_string();
        let words = example
            .lines()
            .last()
            .unwrap()
            .split(['|', '>'])
            .next()
            .unwrap()
            .split_whitespace();
        assert_eq!(
            parser
                .clone()
                .try_get_matches_from(words)
                .unwrap()
                .subcommand_name(),
            Some(command.get_name())
        );
    }
}
