"""Brings an extension's flags to the launcher as the project wrote them.

Hygon's CUDAExtension maps nvcc's flags word by word, drops repeated words, and fails on a list. No
repair could read what is left. So it is not shown them.
"""

import functools
from typing import Any


def install(cpp_extension: Any) -> None:
    plain = cpp_extension.CUDAExtension

    @functools.wraps(plain)
    def extension(*args: Any, **options: Any) -> Any:
        flags = options.pop("extra_compile_args", None)
        made = plain(*args, **options)
        if isinstance(flags, dict):
            # A project's ROCm branch may file its flags under a key that torch does not read.
            if "hipcc" in flags and not flags.get("nvcc"):
                flags["nvcc"] = flags["hipcc"]
            for name, added in dict(made.extra_compile_args).items():
                flags[name] = [*flags.get(name, []), *added]
        if flags:
            made.extra_compile_args = flags
        return made

    cpp_extension.CUDAExtension = extension
