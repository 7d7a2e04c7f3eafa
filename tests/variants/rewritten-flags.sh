#!/bin/bash
# CUDAExtension maps each of nvcc's flags by itself, drops repeated words, and takes extra_compile_args for a dict.
# Source: HYGON-AI/pytorch-das, torch/utils/cpp_extension.py at 17818d4 and torch/utils/hipify/nvcc_args.py at c85628f.
cat >>/opt/conda/lib/python3.8/site-packages/torch/utils/cpp_extension.py <<'END'

_upstreams_extension = CUDAExtension


def CUDAExtension(name, sources, *args, **options):
    mapped = {"-gencode": "--offload-arch", "--threads": "", "--expt-relaxed-constexpr": ""}
    flags = options.get("extra_compile_args", {})
    if flags.get("nvcc"):
        flags["nvcc"] = list(dict.fromkeys(mapped.get(word, word) for word in flags["nvcc"]))
    return _upstreams_extension(name, sources, *args, **options)
END
