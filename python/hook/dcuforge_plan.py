"""Reads plan.json, which src/compile/plan.rs writes. A key that only one side knows is an error.

Every program in runtime/ takes the plan from here. It lies with the hook, which can import from no other folder.
"""

import json
import os
from typing import Any, Dict, List, NamedTuple, Optional

PATH = os.path.normpath(os.path.join(os.path.abspath(__file__), "../../../plan.json"))


class Target(NamedTuple):
    # With its features, as in gfx906:xnack-.
    id: str
    name: str
    lanes: int


class FlagChange(NamedTuple):
    name: Optional[str]
    # "all", "hip" or "host".
    compiler: str
    # Whether `add` goes to links, not to compiles.
    link: bool
    add: List[str]
    # Whether `add` goes before the compile's own flags, which then win.
    first: bool
    # These three hold regular expressions for whole arguments.
    drop: List[str]
    drop_with_value: List[str]
    replace: Dict[str, str]


class Edit(NamedTuple):
    name: str
    # A regular expression for paths in the tree.
    files: str
    find: str
    replace: str


class History(NamedTuple):
    commit: str
    # As `git describe --tags --long` gives it; None without a tag.
    describe: Optional[str]
    # How many there are, as git prints it.
    commits: str
    date: str
    is_dirty: bool


class CudaLayer(NamedTuple):
    # It has `include` and the package `cuda_port`.
    folder: str
    # What --lanes says.
    lanes: Optional[int]
    has_noundef: bool


class Plan(NamedTuple):
    tree: str
    python: str
    python_prefix: str
    root: str
    shadow: str
    # Whether the steps install into the prefix, and leave no wheel.
    archive: bool
    # What the real compiler gets in place of the shadow; None unsets a variable.
    root_variables: Dict[str, Optional[str]]
    takes_cuid: bool
    # They go on CPATH: after the project's own folders, and before the toolchain's.
    overlays: List[str]
    # For C++ and HIP compiles, ahead of their own.
    leading_flags: List[str]
    hidden_includes: List[str]
    flags: List[FlagChange]
    edits: List[Edit]
    # Files that hipify skips but must translate, and folders that it must skip.
    translated: List[str]
    untranslated: List[str]
    targets: List[Target]
    # By the folder of each repository in the tree.
    histories: Dict[str, History]
    env: Dict[str, str]
    jobs: int
    # The host's folders that a user's command has in its container.
    mounted: List[str]
    # The package's own folder of objects and precompiled headers, and the one that all packages share.
    cache: Optional[str]
    shared_cache: Optional[str]
    # With no container, nothing can keep a build from writing to that. Otherwise it must ask dcuforge.
    fills_shared_cache: bool
    # The limit of each.
    cache_bytes: int
    # What tells this toolchain's entries from another's.
    toolchain: str
    host_clang: Optional[str]
    # Whether torch's largest header is read first, and always precompiled. That changes host code.
    torch_first: bool
    cuda_layer: Optional[CudaLayer]


def flag_change(fields: Dict[str, Any]) -> FlagChange:
    drop_with_value = fields.pop("drop-with-value")
    return FlagChange(drop_with_value=drop_with_value, first=fields.pop("first", False), **fields)


def load() -> Plan:
    with open(PATH, "rb") as file:
        return plan_of(json.load(file))


def plan_of(keys: Dict[str, Any]) -> Plan:
    fields = dict(keys)
    fields["flags"] = [flag_change(dict(change)) for change in fields["flags"]]
    fields["edits"] = [Edit(**edit) for edit in fields["edits"]]
    fields["targets"] = [Target(**target) for target in fields["targets"]]
    fields["histories"] = {
        folder: History(**history) for folder, history in fields["histories"].items()
    }
    fields["cuda_layer"] = fields["cuda_layer"] and CudaLayer(**fields["cuda_layer"])
    return Plan(**fields)
