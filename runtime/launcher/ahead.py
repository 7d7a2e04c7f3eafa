"""Precompiles a host file's headers before its turn. Otherwise all cores but one would wait for them then.

The hook's pool asks for this, and does not wait: a repair leaves cores idle too.
"""

import os
from typing import List

import host_clang
import objects
import passes
import porting
import precompiled
from compilation import Compilation
from dcuforge_plan import Plan
from fixes import fixed_args, fixed_env


def make_headers(command: List[str], plan: Plan) -> None:
    env = fixed_env(dict(os.environ), plan)
    plan = plan._replace(cache=objects.caches_of(plan)[0])
    with porting.ported([command[0], *fixed_args(command[1:], False, plan)], env, plan) as ported:
        call = Compilation(ported.command, env)
        if not plan.host_clang or not host_clang.takes(call):
            return
        by_clang = host_clang.instead_of(call, plan.host_clang, plan)
        wanted = [one.apart_from_tree(plan) for one in passes.passes_of(by_clang, plan)]
    os.chdir("/")
    precompiled.make_ready(wanted, plan)
