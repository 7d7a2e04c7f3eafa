"""Runs at the start of every Python in a build step, and patches torch and setuptools once they are imported."""

import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any, Callable, Mapping, Optional


def patch_torch(module: Any) -> None:
    import dcuforge_card
    import dcuforge_plan

    targets = dcuforge_plan.load().targets
    if targets:
        dcuforge_card.pretend(module, targets)


def patch_hipify(module: Any) -> None:
    import dcuforge_hipify
    import dcuforge_plan

    dcuforge_hipify.install(module, dcuforge_plan.load().untranslated)


def patch_setuptools(module: Any) -> None:
    """What `setup_requires` states outright is installed already. Asking pip could replace torch."""
    module.Distribution.fetch_build_eggs = lambda *_: []


def patch_urllib(module: Any) -> None:
    """Some setup.py files download a wheel for CUDA if they can, and compile only if they cannot."""

    def refuse(*_: Any, **__: Any) -> None:
        raise module.URLError("a build has no network")

    module.AbstractHTTPHandler.do_open = refuse


def patch_cpp_extension(module: Any) -> None:
    import dcuforge_pool

    # setup.py files test CUDA_HOME; in HIP mode torch itself does not use it.
    module.CUDA_HOME = module.ROCM_HOME
    dcuforge_pool.install(module)


class Entries:
    """What os.scandir returns, in the order of the names."""

    def __init__(self, entries: Any) -> None:
        with entries:
            self.rest = iter(sorted(entries, key=lambda entry: entry.name))

    def __iter__(self) -> "Entries":
        return self

    def __next__(self) -> Any:
        return next(self.rest)

    def __enter__(self) -> "Entries":
        return self

    def __exit__(self, *_: Any) -> None:
        pass

    def close(self) -> None:
        pass


class Sorting:
    """Not a function, which would become a method where pathlib keeps it in a class."""

    def __init__(self, listing: Callable[..., Any], sort: Callable[[Any], Any]) -> None:
        self.listing, self.sort = listing, sort

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.sort(self.listing(*args, **options))


def sort_listings() -> None:
    """Many setup.py files list their sources by an unsorted glob, and so link in the file system's order."""
    for name, sort in (("listdir", sorted), ("scandir", Entries)):
        listing = Sorting(getattr(os, name), sort)
        setattr(os, name, listing)
        os.supports_fd.add(listing)


class AfterImport:
    """An import hook that calls a function on a module once that has been loaded."""

    def __init__(self, patches: Mapping[str, Callable[[Any], None]]) -> None:
        self.patches = patches

    def find_spec(self, name: str, path: Any, target: Any = None) -> Optional[importlib.machinery.ModuleSpec]:
        patch = self.patches.get(name)
        spec = importlib.machinery.PathFinder.find_spec(name, path) if patch else None
        if not (patch and spec and spec.loader):
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_patch(module: ModuleType) -> None:
            load(module)
            patch(module)

        loader.exec_module = load_and_patch
        return spec


def run_hidden_sitecustomize() -> None:
    """This file hides the one that the image may have."""
    here = os.path.dirname(os.path.abspath(__file__))
    elsewhere = [entry for entry in sys.path if os.path.abspath(entry) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sort_listings()
PATCHES = {
    "torch": patch_torch,
    "torch.utils.cpp_extension": patch_cpp_extension,
    "torch.utils.hipify.hipify_python": patch_hipify,
    "setuptools.dist": patch_setuptools,
    "urllib.request": patch_urllib,
}
sys.meta_path.insert(0, AfterImport(PATCHES))
run_hidden_sitecustomize()
