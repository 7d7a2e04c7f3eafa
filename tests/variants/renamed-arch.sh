#!/bin/bash
# hipify gives __CUDA_ARCH__ and CUDA's versions other names, and adds a header that defines those: an arch of 520, in
# the host's pass too.
# Source: HYGON-AI/pytorch-das, torch/utils/hipify/hipify_python.py at 41a7e31, cuda_to_hip_mappings.py at ef14fd9, and
# ATen/dtk_macros.h at 5807e9c.
torch=/opt/conda/lib/python3.8/site-packages/torch
printf '#define %s\n' '__DTK_ARCH__ 520' 'DTK_VERSION 11800' 'DTKRT_VERSION 11080' >$torch/include/ATen/dtk_macros.h
hipify=$torch/utils/hipify/hipify_python.py
sed -i -e 's/HIPIFY_C_BREADCRUMB + output_source/HIPIFY_C_BREADCRUMB + HIPIFY_HEADER_FILE + output_source/' \
    -e 's/^        return PYTORCH_MAP\[m.group(0)\]/        return CUDAMACROS_MAP.get(m[0]) or PYTORCH_MAP[m[0]]/' $hipify
grep -q HIPIFY_HEADER_FILE $hipify
grep -q CUDAMACROS_MAP $hipify
cat >>$hipify <<'END'

HIPIFY_HEADER_FILE = "#include <ATen/dtk_macros.h>\n"
CUDAMACROS_MAP = {"__CUDA_ARCH__": "__DTK_ARCH__", "CUDA_VERSION": "DTK_VERSION", "CUDART_VERSION": "DTKRT_VERSION"}
for _name, _renamed in CUDAMACROS_MAP.items():
    PYTORCH_TRIE.add(_name)
    PYTORCH_MAP.setdefault(_name, _renamed)
RE_PYTORCH_PREPROCESSOR = re.compile(rf"(?<=\W)({PYTORCH_TRIE.pattern()})(?=\W)")
END
