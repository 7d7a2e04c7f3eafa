"""load_libraries.py [--import=MODULE] [--try=MODULE] LIBRARY...

Load each library after torch, binding all symbols.

Importing the package would not do: it may need more than the build did, or hide a failure. Each is
loaded in a process of its own, since two libraries may register the same operators. Then the
modules are imported. The exit code is of the libraries alone, and imports.json tells of the
modules.
"""

import argparse
import ctypes
import os
import sys

import import_modules


def loads(library: str) -> bool:
    child = os.fork()
    if child == 0:
        try:
            ctypes.CDLL(library, mode=os.RTLD_NOW)
        except OSError as error:
            print(f"ImportError: {error}", file=sys.stderr, flush=True)
            os._exit(1)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    if os.WIFSIGNALED(status):
        print(
            f"ImportError: {library} ended with signal {os.WTERMSIG(status)} while loading",
            file=sys.stderr,
        )
    return status == 0


def main() -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("--import", action="append", default=[], dest="required")
    parser.add_argument("--try", action="append", default=[], dest="others")
    parser.add_argument("libraries", nargs="*")
    asked = parser.parse_args()
    if asked.libraries or asked.required or asked.others:
        import torch  # noqa: F401
    failed = [library for library in asked.libraries if not loads(library)]
    if not failed:
        import_modules.check(asked.required, asked.others)
    return bool(failed)


status = main()
# It takes Python long to put torch away.
sys.stdout.flush()
os._exit(status)
