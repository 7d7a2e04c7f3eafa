"""Imports a wheel's modules, and writes the verdict to imports.json."""

import importlib
import json
import os
import re
import sys
import traceback
from pathlib import Path
from typing import List, NamedTuple, Optional

RUNTIME = Path(__file__).resolve().parent
RESULT = RUNTIME.parent / "imports.json"
ORDER = ["pass", "unknown", "fail"]
LACKS_CARD = re.compile(
    r"(?i)no (hip|cuda|rocm)[- ](gpus?|capable|devices?)|no (nvidia|amd) driver|hipErrorNoDevice"
    r"|nvidia-smi|(cuda|gpu)( device)? (is )?(not available|required)|requires? (an? )?(cuda|gpu)"
    r"|compile-only|compiled with CUDA"
)
LACKS_NAME = re.compile(
    r"cannot import name '\w+' from '([\w.]+)'|module '([\w.]+)' has no attribute"
    r"|The '([\w.-]+).*' distribution was not"
)
MAX_DETAIL_CHARS = 200


class Verdict(NamedTuple):
    result: str
    detail: str
    traceback: str = ""


def lacking_module(error: BaseException) -> Optional[str]:
    """The module that is absent, or lacks a name.

    A library that does not load is another matter.
    """
    if isinstance(error, ModuleNotFoundError):
        return error.name
    found = LACKS_NAME.match(str(error))
    return next(filter(None, found.groups())) if found else None


def verdict_of(module: str, is_required: bool, own_names: List[str]) -> Verdict:
    try:
        importlib.import_module(module)
    except BaseException as error:
        said = f"{type(error).__name__}: {error}".splitlines()[0][:MAX_DETAIL_CHARS]
        lacking = lacking_module(error)
        if lacking and lacking.partition(".")[0] not in own_names:
            return Verdict(
                "unknown", f"{module} needs the module {lacking}, or another version of it: {said}"
            )
        if LACKS_CARD.search(said):
            return Verdict("unknown", f"{module} needs a card to be imported: {said}")
        # A wheel may hold folders of its project that were never meant to be imported from there.
        return Verdict(
            "fail" if is_required else "unknown", f"import {module}: {said}", traceback.format_exc()
        )
    return Verdict("pass", "")


def worst_verdict(required: List[str], others: List[str]) -> Verdict:
    modules = required + others
    if not modules:
        return Verdict("pass", "the wheel has no module")
    own_names = [module.partition(".")[0] for module in modules]
    verdicts = [verdict_of(module, module in required, own_names) for module in modules]
    passed = Verdict("pass", f"import torch, {', '.join(modules)}"[:MAX_DETAIL_CHARS])
    return max([passed, *verdicts], key=lambda verdict: ORDER.index(verdict.result))


def write(verdict: Verdict) -> None:
    RESULT.write_text(json.dumps(verdict._asdict()) + "\n")


def cause_of_end(status: int) -> str:
    if os.WIFSIGNALED(status):
        return f"signal {os.WTERMSIG(status)}"
    return f"exit code {os.WEXITSTATUS(status)}"


def check(required: List[str], others: List[str]) -> None:
    """In a process of its own, since an import may crash."""
    child = os.fork()
    if child == 0:
        # dcuforge's own programs must not pass for the modules that a package asks for.
        sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != RUNTIME]
        write(worst_verdict(required, others))
        sys.stdout.flush()
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    if status:
        modules = ", ".join(required + others)
        write(
            Verdict("fail", f"Python ended with {cause_of_end(status)} while importing {modules}")
        )
