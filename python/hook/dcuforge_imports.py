"""Patches a module once it has been imported.

Until then the patch is not even loaded: every Python pays for this.
"""

import gc
import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Callable, Dict, List, Optional

HOOK = os.path.dirname(os.path.abspath(__file__))

# For the name of a module, the name of the hook's module whose `install` is called with it.
Patches = Dict[str, str]


def try_to_install(patch: str, module: ModuleType) -> None:
    """A release that we have not seen may lack what the patch replaces."""
    try:
        importlib.import_module(patch).install(module)
    except (AttributeError, ImportError) as error:
        importlib.import_module("dcuforge_unhooked").tell(module.__name__, error)


def load_without_gc(load: Callable[[ModuleType], None], module: ModuleType) -> None:
    """The collector would go through torch's objects again and again, and once more at exit."""
    gc.disable()
    try:
        load(module)
    finally:
        gc.freeze()
        gc.enable()


class PatchingFinder:
    def __init__(self, needed: Patches, optional: List[Patches], pauses_gc: bool) -> None:
        self.needed = needed
        self.optional = optional
        self.pauses_gc = pauses_gc

    def find_spec(self, name: str, path: Any, target: Any = None) -> Optional[ModuleSpec]:
        # A setup.py may have changed sys.path by the time that a patch is due.
        if name.startswith("dcuforge_"):
            return PathFinder.find_spec(name, [HOOK])
        due = [patches[name] for patches in self.optional if name in patches]
        spec = PathFinder.find_spec(name, path) if due or name in self.needed else None
        if not (spec and spec.loader):
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_patch(module: ModuleType) -> None:
            if self.pauses_gc and name.startswith("torch") and gc.isenabled():
                load_without_gc(load, module)
            else:
                load(module)
            if name in self.needed:
                importlib.import_module(self.needed[name]).install(module)
            for patch in due:
                try_to_install(patch, module)

        loader.exec_module = load_and_patch
        return spec


class PreparingFinder:
    """It finds nothing, and so the others are asked after it."""

    def __init__(self, name: str, preparation: str) -> None:
        self.name, self.preparation = name, preparation

    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        if name == self.name:
            importlib.import_module(self.preparation)


def prepare_before_import(name: str, preparation: str) -> None:
    """Imports a module of the hook just before the one named.

    Call it after `patch_after_import`.
    """
    sys.meta_path.insert(0, PreparingFinder(name, preparation))


def patch_after_import(needed: Patches, optional: List[Patches], pauses_gc: bool = False) -> None:
    """Takes all sets in one call: Python asks no second finder about a module that one found."""
    sys.meta_path.insert(0, PatchingFinder(needed, optional, pauses_gc))
