"""Reads the keys of plan.json that Python needs. crates/protocol/src/plan.rs describes them all.

It lies with the hook, which can import from no other folder.
"""

import json
import os
from typing import Any, Dict, List, NamedTuple, Optional

ROOT = os.path.normpath(os.path.join(os.path.abspath(__file__), "../../.."))


class Target(NamedTuple):
    # With its features, as in gfx906:xnack-.
    id: str
    name: str
    lanes: int


class Plan(NamedTuple):
    tree: str
    untranslated: List[str]
    targets: List[Target]
    cache: Optional[str]
    torch_first: bool
    # "cuda" or "hip". None in a user's command that names none.
    route: Optional[str]


def load() -> Plan:
    with open(os.path.join(ROOT, "plan.json"), "rb") as file:
        return plan_of(json.load(file))


def plan_of(keys: Dict[str, Any]) -> Plan:
    fields = {name: keys[name] for name in Plan._fields}
    fields["targets"] = [Target(**target) for target in fields["targets"]]
    return Plan(**fields)
