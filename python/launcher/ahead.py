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
    plan = objects.with_each_cache(plan)[0]
    with porting.ported([command[0], *fixed_args(command[1:], False, plan)], env, plan) as ported:
        call = Compilation(ported.command, env)
        if plan.host_clang and host_clang.takes(call):
            call = host_clang.instead_of(call, plan.host_clang, plan)
        if not objects.is_cacheable(call):
            return
        wanted = [one.apart_from_tree(plan) for one in passes.passes_of(call, plan)]
    os.chdir("/")
    precompiled.make_ready(wanted, plan)
