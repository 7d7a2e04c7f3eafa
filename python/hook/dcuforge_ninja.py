"""Carries out the build.ninja that torch writes: all compiles, then the link.

The launcher knows what is current.
"""

import filecmp
import os
import re
import shlex
import sys
import tempfile
from typing import Any, Callable, Dict, List, NamedTuple

import dcuforge_pool
import dcuforge_width
from dcuforge_pool import Job, Outcome

ASSIGNMENT = re.compile(r"(?m)^(\w+) = ?(.*)")
RULE = re.compile(r"(?m)^rule (\w+)\n(?:  .*\n)*?  command = (.*)")
BUILD = re.compile(r"(?m)^build (.+?): (\w+) (.+)")
# No one reads that file, and the cache takes no compile that leaves headers out of it.
DEPENDENCY_FLAGS = "-MMD -MF $out.d"


class Step(NamedTuple):
    command: str
    inputs: List[str]
    output: str


def quoted(flag: str) -> str:
    """An older torch writes a folder's name as it is. One that it has quoted is no folder."""
    for option in ("-I", "-isystem ", "-L"):
        folder = flag[len(option) :]
        if flag.startswith(option) and os.path.isdir(folder):
            return option + shlex.quote(folder).replace("$", "$$")
    return flag


def quoting(write_file: Callable[..., None]) -> Callable[..., None]:
    def write(*args: Any, **options: Any) -> None:
        for name, flags in options.items():
            if name.endswith("flags") and flags:
                options[name] = list(map(quoted, flags))
        write_file(*args, **options)

    return write


def paths_in(text: str) -> List[str]:
    return [re.sub(r"\$(.)", r"\1", path) for path in re.findall(r"(?:\$.|\S)+", text)]


def steps_in(text: str) -> List[Step]:
    commands = {name: command.replace(DEPENDENCY_FLAGS, "") for name, command in RULE.findall(text)}
    return [
        Step(commands[rule], paths_in(inputs), paths_in(output)[0])
        for output, rule, inputs in BUILD.findall(text)
    ]


def expanded(text: str, variables: Dict[str, str]) -> str:
    return re.sub(r"\$(?:(\w+)|(.))", lambda match: match[2] or variables.get(match[1], ""), text)


def transcript(outcome: Outcome) -> str:
    """As ninja prints it: the shell's command, and then what that said."""
    return f"{outcome.job.command[-1]}\n{outcome.output}"


class Build:
    def __init__(self, folder: str, text: str, is_verbose: bool) -> None:
        self.folder = folder
        self.is_verbose = is_verbose
        self.variables = {name: expanded(value, {}) for name, value in ASSIGNMENT.findall(text)}

    def job_of(self, step: Step) -> Job:
        files = {"in": " ".join(map(shlex.quote, step.inputs)), "out": shlex.quote(step.output)}
        command = ["/bin/sh", "-c", expanded(step.command, {**self.variables, **files})]
        return Job(command, step.inputs[0], self.folder, dict(os.environ), captures_output=True)

    def show(self, outcome: Outcome) -> None:
        if self.is_verbose:
            sys.stderr.write(transcript(outcome))

    def compile(self, steps: List[Step]) -> List[Outcome]:
        """Returns the failures."""
        jobs = dcuforge_width.with_one_width([self.job_of(step) for step in steps], self.folder)
        return dcuforge_pool.run_all(jobs, keeps_going=True, on_finish=self.show)

    def link(self, step: Step) -> List[Outcome]:
        """Another process may have the library loaded, so it is replaced whole, if it differs."""
        old = os.path.join(self.folder, step.output)
        with tempfile.TemporaryDirectory(dir=self.folder) as beside:
            new = os.path.abspath(os.path.join(beside, os.path.basename(step.output)))
            outcome = dcuforge_pool.run_alone(self.job_of(step._replace(output=new)))
            self.show(outcome)
            if outcome.exit_code != 0:
                return [outcome]
            if not (os.path.exists(old) and filecmp.cmp(new, old, shallow=False)):
                os.replace(new, old)
        return []


def build(build_directory: str, verbose: bool, error_prefix: str) -> None:
    with open(os.path.join(build_directory, "build.ninja")) as file:
        text = file.read()
    steps = steps_in(text)
    outputs = {step.output for step in steps}
    compiles = [step for step in steps if outputs.isdisjoint(step.inputs)]
    running = Build(build_directory, text, verbose)
    failures = running.compile(compiles)
    for step in steps:
        if step not in compiles and not failures:
            failures = running.link(step)
    if failures:
        raise RuntimeError(f"{error_prefix}: {''.join(map(transcript, failures))}")
