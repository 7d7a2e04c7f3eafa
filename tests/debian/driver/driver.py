#!/usr/bin/env python
"""Runs test programs on the emulated card, and counts their cases.

`dcuforge run --emulate` runs this.
"""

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
VERDICTS = [
    "passed",
    "no kernel",
    "skipped",
    "failed as explained",
    "failed",
    "unsupported",
    "too slow",
    "not reached",
]
# docs/internals/testing.md says why each of these fails.
EXPLAINED = {"HipcubCachingDeviceAllocatorTests.Test1", "TestCopyIfNonTrivial"}
LOOK_SECONDS = 0.02
TEXT = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")


class GoogleTest:
    BEGINS = re.compile(r"\[ RUN +\] (\S+)")
    ENDS = re.compile(r"\[ +(OK|FAILED|SKIPPED) +\] ")

    def cases(self, program):
        suite, cases = "", []
        for line in filter(
            str.strip, subprocess.run([program, "--gtest_list_tests"], **TEXT).stdout.splitlines()
        ):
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


class Process:
    """A test program.

    Its time is that on a core, so that the counts do not depend on the machine's other work.
    """

    def __init__(self, command):
        # With no folder for reports they come on stderr, between the lines of their case.
        env = dict(os.environ, DCUFORGE_EMULATOR_REPORTS="", DCUFORGE_EMULATOR_LIST_LAUNCHES="true")
        self.child, self.lines = subprocess.Popen(command, env=env, **TEXT), queue.Queue()
        self.seconds, self.has_ended, self.last_look = 0.0, False, 0.0
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        for line in self.child.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def next_line(self):
        """Empty if none came for a while."""
        try:
            line = self.lines.get(timeout=LOOK_SECONDS)
        except queue.Empty:
            line = ""
        self.has_ended = line is None
        if self.has_ended or time.monotonic() > self.last_look + LOOK_SECONDS:
            user, system = (
                Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            )
            self.seconds, self.last_look = (
                (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"),
                time.monotonic(),
            )
        return line or ""


class Program:
    def __init__(self, path, limits):
        self.path, self.limits, self.seconds_left = path, limits, limits.program_seconds
        is_googles = "--gtest_" in subprocess.run([path, "--help"], **TEXT).stdout
        self.framework = GoogleTest() if is_googles else ThrustTest()
        self.cases, self.verdicts, self.reports = self.framework.cases(path), {}, []

    def follow(self, process):
        """Gives verdicts until the program ends or time is up.

        Returns the case that was running then.
        """
        case, has_launched, time_is_up = None, False, self.seconds_left
        while not process.has_ended and process.seconds <= time_is_up:
            line = process.next_line()
            begins, ends = self.framework.BEGINS.search(line), self.framework.ENDS.search(line)
            if begins and process.seconds > self.seconds_left:
                break
            if begins:
                case, has_launched, time_is_up = (
                    begins[1],
                    False,
                    process.seconds + self.limits.case_seconds,
                )
            report = line.partition(FROM_CARD)[2]
            if report == "a launch\n":
                has_launched = True
            elif report and not report.endswith(" instructions\n"):
                self.reports.append(report)
            if ends and case:
                passed = "passed" if has_launched else "no kernel"
                verdicts = {
                    "OK": passed,
                    "PASS": passed,
                    "SKIPPED": "skipped",
                    "KNOWN FAILURE": "skipped",
                }
                failed = "failed as explained" if case in EXPLAINED else "failed"
                self.verdicts[case], case = verdicts.get(ends[1], failed), None
        return case

    def run_until_stopped(self, cases):
        with tempfile.NamedTemporaryFile("w") as file:
            process = Process([self.path, *self.framework.flags(cases, file)])
            case = self.follow(process)
            if case and process.has_ended:
                self.verdicts[case] = "unsupported" if process.child.wait() == 3 else "failed"
            elif case:
                self.verdicts[case] = "too slow"
            process.child.kill()
            process.child.wait()
            self.seconds_left -= process.seconds

    def cases_left(self):
        """A test that was too slow for one type comes last for the others."""
        slow = {
            without_numbers(case)
            for case, verdict in self.verdicts.items()
            if verdict == "too slow"
        }
        left = [case for case in self.cases if case not in self.verdicts]
        return [case for case in left if without_numbers(case) not in slow] or left

    def run(self):
        known = -1
        while self.cases_left() and self.seconds_left > 0 and len(self.verdicts) > known:
            known = len(self.verdicts)
            self.run_until_stopped(self.cases_left())
        self.counts = collections.Counter(
            self.verdicts.get(case, "not reached") for case in self.cases
        )
        lines = [
            f"{self.path.name}: "
            + ", ".join(f"{self.counts[it]} {it}" for it in VERDICTS if self.counts[it])
        ]
        lines += [
            f"  {it}: {case}"
            for case, it in self.verdicts.items()
            if it.startswith(("failed", "unsupported"))
        ]
        print("\n".join(lines), flush=True)
        return self


def without_numbers(case):
    return re.sub(r"/\d+", "", case)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--case-seconds", type=float, default=2)
    parser.add_argument("--program-seconds", type=float, default=25)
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
    return any(counts["failed"] or counts["unsupported"] for counts in totals.values())


sys.exit(main())
