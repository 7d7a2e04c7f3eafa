"""Runs many tasks on the cores that the build may use, and tells how far it is."""

import gc
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, Callable, Iterable, List, Sequence

from checkout import stop

# Fewer tasks than this are one stage. More are told in tenths, since a log shows only stages.
MANY_TASKS = 100

# A forked worker has them already. To pickle Tensile's would take as long as to run them.
tasks: List[Callable[[], Any]] = []


def run_task(number: int) -> Any:
    return tasks[number]()


def stage(name: str) -> None:
    print(f"dcuforge-stage: {name}", flush=True)


def ends_a_tenth(done: int, total: int) -> bool:
    return total >= MANY_TASKS and done < total and done % (total // 10) == 0


def run_all(
    doing: str, function: Callable[..., Any], arguments: Iterable[Sequence[Any]]
) -> List[Any]:
    """Returns the results in the order of the arguments."""
    tasks[:] = [partial(function, *each) for each in arguments]
    results: List[Any] = []
    stage(doing)
    # The collector would write to every object,
    # and so copy all of the parent's memory into each worker.
    gc.freeze()
    jobs = int(os.environ["MAX_JOBS"])
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        futures = [pool.submit(run_task, number) for number in range(len(tasks))]
        try:
            for done, future in enumerate(futures, 1):
                results.append(future.result())
                if ends_a_tenth(done, len(tasks)):
                    stage(f"{doing}: {done} of {len(tasks)}")
                print(f"{done} of {len(tasks)}", flush=True)
        except BrokenProcessPool:
            stop(
                f"a worker was killed while {doing}, most likely for lack of memory. "
                "Try a lower --jobs."
            )
        finally:
            for future in futures:
                future.cancel()
    gc.unfreeze()
    return results
