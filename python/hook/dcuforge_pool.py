"""The one pool for compiles: those of a setup.py, and those of torch's `load`."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Dict, List, NamedTuple

from dcuforge_deferred_hipify import variables_for
from dcuforge_processes import end_tree


class Job(NamedTuple):
    command: List[str]
    source: str
    folder: str
    env: Dict[str, str]
    # Otherwise it prints where this process does.
    captures_output: bool = False


class Outcome(NamedTuple):
    job: Job
    exit_code: int
    output: str


def job_count() -> int:
    return int(os.environ["MAX_JOBS"])


def start(job: Job, place: int) -> "subprocess.Popen[bytes]":
    """The launcher records the place, from 1 on. It is 0 for a job that runs alone."""
    env = {**job.env, **variables_for(job.source), "DCUFORGE_POOLED": str(place)}
    stdout, stderr = (subprocess.PIPE, subprocess.STDOUT) if job.captures_output else (None, None)
    return subprocess.Popen(job.command, cwd=job.folder, env=env, stdout=stdout, stderr=stderr)


def finish(job: Job, process: "subprocess.Popen[bytes]") -> Outcome:
    output = process.communicate()[0] or b""
    return Outcome(job, process.returncode, output.decode(errors="replace"))


def run_alone(job: Job) -> Outcome:
    return finish(job, start(job, 0))


def run_all(
    jobs: List[Job],
    keeps_going: bool,
    on_start: Callable[[int, Job], None] = lambda _place, _job: None,
    on_finish: Callable[[Outcome], None] = lambda _outcome: None,
) -> List[Outcome]:
    """Returns the failures, in the order of the jobs.

    Unless it keeps going, a failure ends the jobs after it, and lets those before it finish. So the
    first failure is always seen, and the same fixes are found whatever the job count.
    """
    failures: Dict[int, Outcome] = {}
    running: Dict[int, subprocess.Popen[bytes]] = {}
    lock = threading.Lock()

    def is_cancelled(place: int) -> bool:
        return not keeps_going and any(failed < place for failed in failures)

    def run(place: int, job: Job) -> None:
        with lock:
            if is_cancelled(place):
                return
            on_start(place, job)
            process = running[place] = start(job, place)
        outcome = finish(job, process)
        with lock:
            del running[place]
            on_finish(outcome)
            if outcome.exit_code != 0:
                failures[place] = outcome
                for later in filter(is_cancelled, running):
                    end_tree(running[later].pid)

    with ThreadPoolExecutor(job_count()) as pool:
        list(pool.map(run, range(1, len(jobs) + 1), jobs))
    return [failures[place] for place in sorted(failures)]
