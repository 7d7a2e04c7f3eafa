"""Carries out the build.ninja that torch writes: all compiles, then the link. The launcher knows what is current."""

import filecmp
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Dict, List, NamedTuple

from dcuforge_deferred_hipify import variables_for

ASSIGNMENT = re.compile(r"(?m)^(\w+) = ?(.*)")
RULE = re.compile(r"(?m)^rule (\w+)\n(?:  .*\n)*?  command = (.*)")
BUILD = re.compile(r"(?m)^build (.+?): (\w+) (.+)")
# No one reads that file, and the cache takes no compile that leaves headers out of it.
DEPENDENCY_FLAGS = "-MMD -MF $out.d"


class Step(NamedTuple):
    command: str
    inputs: List[str]
    output: str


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


class Build:
    def __init__(self, folder: str, text: str, is_verbose: bool) -> None:
        self.folder, self.is_verbose = folder, is_verbose
        self.variables = {name: expanded(value, {}) for name, value in ASSIGNMENT.findall(text)}

    def run(self, step: Step, place: int = 0) -> str:
        """Returns what it said if it failed."""
        files = {"in": " ".join(map(shlex.quote, step.inputs)), "out": shlex.quote(step.output)}
        command = expanded(step.command, {**self.variables, **files})
        env = {**os.environ, **variables_for(step.inputs[0]), "DCUFORGE_POOLED": str(place)}
        ran = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        said = f"{command}\n{ran.stdout.decode(errors='replace')}"
        if self.is_verbose:
            sys.stderr.write(said)
        return said if ran.returncode else ""

    def link(self, step: Step) -> str:
        """Another process may have the library loaded, so it is replaced whole, and only if it has changed."""
        with tempfile.TemporaryDirectory(dir=self.folder) as beside:
            new, old = (
                os.path.join(beside, os.path.basename(step.output)),
                os.path.join(self.folder, step.output),
            )
            failure = self.run(step._replace(output=os.path.abspath(new)))
            if not failure and not (os.path.exists(old) and filecmp.cmp(new, old, shallow=False)):
                os.replace(new, old)
        return failure


def build(build_directory: str, verbose: bool, error_prefix: str) -> None:
    with open(os.path.join(build_directory, "build.ninja")) as file:
        text = file.read()
    steps, running = steps_in(text), Build(build_directory, text, verbose)
    outputs = {step.output for step in steps}
    compiles = [step for step in steps if outputs.isdisjoint(step.inputs)]
    with ThreadPoolExecutor(int(os.environ["MAX_JOBS"])) as pool:
        failures = "".join(pool.map(running.run, compiles, range(1, len(compiles) + 1)))
    for step in steps:
        failures = failures or ("" if step in compiles else running.link(step))
    if failures:
        raise RuntimeError(f"{error_prefix}: {failures}")
