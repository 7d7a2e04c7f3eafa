#!/usr/bin/env python
"""Runs test programs on the emulated card, and counts their cases. `dcuforge run --emulate` runs this."""

import argparse
import collections
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FROM_CARD = "emulated card: "
VERDICTS = ["passed", "no kernel", "skipped", "failed", "unsupported", "too slow", "not reached"]
TEXT = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")


class GoogleTest:
    BEGINS = re.compile(r"\[ RUN +\] (\S+)")
    ENDS = re.compile(r"\[ +(OK|FAILED|SKIPPED) +\] ")

    def cases(self, program):
        suite, cases = "", []
        for line in filter(str.strip, subprocess.run([program, "--gtest_list_tests"], **TEXT).stdout.splitlines()):
            if line.startswith(" "):
                cases.append(suite + line.split()[0])
            else:
                suite = line.split()[0]
        return [case for case in cases if "DISABLED_" not in case]

    def flags(self, cases, file):
        print("--gtest_filter=" + ":".join(cases), file=file, flush=True)
        return [f"--gtest_flagfile={file.name}"]


class ThrustTest:
    BEGINS = re.compile(r"Running (.+?)\.\.\.")
    ENDS = re.compile(r"\[(PASS|FAILURE|ERROR|KNOWN FAILURE)\]")

    def cases(self, program):
        return subprocess.run([program, "--list"], **TEXT).stdout.splitlines()

    def flags(self, cases, _):
        return ["--verbose", "--sizes=medium", *cases]


def lines_of(process):
    """A queue, so that a line can be waited for with a limit. None ends it."""
    lines = queue.Queue()

    def read():
        for line in process.stdout:
            lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    return lines


class Program:
    def __init__(self, path, limits):
        self.path, self.limits = path, limits
        is_googles = "--gtest_" in subprocess.run([path, "--help"], **TEXT).stdout
        self.framework = GoogleTest() if is_googles else ThrustTest()
        self.cases, self.verdicts, self.reports = self.framework.cases(path), {}, []
        self.deadline = time.monotonic() + limits.program_seconds
        self.case, self.has_launched = None, False

    def follow(self, lines):
        """Gives verdicts until time is up. Returns whether the program ended first, or raises queue.Empty."""
        case_ends = self.deadline
        while True:
            line = lines.get(timeout=max(0, case_ends - time.monotonic()))
            if line is None or (self.case and time.monotonic() > case_ends and FROM_CARD in line):
                return line is None
            begins, ends = self.framework.BEGINS.search(line), self.framework.ENDS.search(line)
            if begins and time.monotonic() > self.deadline:
                return False
            if begins:
                self.case, self.has_launched = begins[1], False
                case_ends = time.monotonic() + self.limits.case_seconds
            report = line.partition(FROM_CARD)[2]
            if report == "a launch\n":
                self.has_launched = True
            elif report:
                self.reports.append(report)
            if ends and self.case:
                passed = "passed" if self.has_launched else "no kernel"
                verdicts = {"OK": passed, "PASS": passed, "SKIPPED": "skipped", "KNOWN FAILURE": "skipped"}
                self.verdicts[self.case], self.case = verdicts.get(ends[1], "failed"), None

    def run_until_stopped(self, cases):
        # With no folder for reports they come on stderr, between the lines of their case.
        env = dict(os.environ, DCUFORGE_EMULATOR_REPORTS="", DCUFORGE_EMULATOR_LIST_LAUNCHES="true")
        with tempfile.NamedTemporaryFile("w") as file:
            process = subprocess.Popen([self.path, *self.framework.flags(cases, file)], env=env, **TEXT)
            try:
                has_ended = self.follow(lines_of(process))
            except queue.Empty:
                has_ended = False
            if self.case:
                stopped = "too slow" if not has_ended else "unsupported" if process.wait() == 3 else "failed"
                self.verdicts[self.case], self.case = stopped, None
            process.kill()
            process.wait()

    def run(self):
        left = self.cases
        while left and time.monotonic() < self.deadline:
            known = len(self.verdicts)
            self.run_until_stopped(left)
            left = [case for case in left if case not in self.verdicts] if len(self.verdicts) > known else []
        self.counts = collections.Counter(self.verdicts.get(case, "not reached") for case in self.cases)
        lines = [f"{self.path.name}: " + ", ".join(f"{self.counts[it]} {it}" for it in VERDICTS if self.counts[it])]
        lines += [f"  {it}: {case}" for case, it in self.verdicts.items() if it in ("failed", "unsupported")]
        print("\n".join(lines), flush=True)
        return self


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--case-seconds", type=float, default=2)
    parser.add_argument("--program-seconds", type=float, default=10)
    parser.add_argument("programs", nargs="+", type=Path)
    limits = parser.parse_args()
    totals = collections.defaultdict(collections.Counter)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for program in pool.map(lambda path: Program(path, limits).run(), limits.programs):
            totals[program.path.parent.name] += program.counts
            with open(Path(os.environ["DCUFORGE_EMULATOR_REPORTS"], "reports.tsv"), "a") as table:
                table.writelines(program.reports)
    for package, counts in totals.items():
        print(f"{package}: " + ", ".join(f"{counts[it]} {it}" for it in VERDICTS))
    return any(counts["failed"] for counts in totals.values())


sys.exit(main())
