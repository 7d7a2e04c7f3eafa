"""standby.py MODULE ORDERS PROGRAM

Import a module that takes long, and run PROGRAM once the file ORDERS is there.

That file has the program's arguments, each ended by a zero byte. If it is empty, nothing is run.
"""

import gc
import importlib
import os
import runpy
import sys
import threading
import time
from pathlib import Path
from typing import List

POLL_SECONDS = 0.01


def has_imported(module: str) -> bool:
    gc.disable()
    try:
        importlib.import_module(module)
    except Exception:
        return False
    # Without this, Python would take long over the module's objects when it ends.
    gc.freeze()
    gc.enable()
    return True


def wait_for(orders: Path, arguments: List[str]) -> None:
    while not orders.exists():
        time.sleep(POLL_SECONDS)
    arguments += map(os.fsdecode, orders.read_bytes().split(b"\0")[:-1])
    if not arguments:
        os._exit(0)


def main(module: str, orders: str, program: str) -> None:
    arguments: List[str] = []
    # In a thread, so that a failed build does not wait for the import.
    waiting = threading.Thread(target=wait_for, args=(Path(orders), arguments))
    waiting.start()
    is_ready = has_imported(module)
    waiting.join()
    if not is_ready:
        # A second import would not fail in the same way.
        os.execv(sys.executable, [sys.executable, program, *arguments])
    importlib.invalidate_caches()
    sys.argv = [program, *arguments]
    runpy.run_path(program, run_name="__main__")


main(*sys.argv[1:])
