#!/bin/bash
# hipcc takes a .cpp file as plain C++.
# Source: none says so outright. Public notes on DTK 26.04 report that its hipcc is a link to the compiler dcc, and not
# AMD's wrapper. It is that wrapper which adds `-x hip`, and ROCm/HIPCC documents this switch for it.
sed -i 's|^export ROCM_PATH|export HIP_COMPILE_CXX_AS_HIP=0 ROCM_PATH|' /opt/dtk/bin/hipcc
grep -q AS_HIP /opt/dtk/bin/hipcc
