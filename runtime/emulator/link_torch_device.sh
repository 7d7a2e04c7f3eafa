#!/bin/bash
# link_torch_device.sh SOURCES TORCH HIP-ROOT OUT: compiles the "cuda" device for a CPU's torch.
set -eu
torch=$2 root=$3 out=$4
cd "$1"
c++ -std=c++17 -O1 -w -fPIC -D__HIP_PLATFORM_AMD__ -DUSE_ROCM \
    -I"$torch/include" -I"$torch/include/torch/csrc/api/include" -I"$root/include" \
    device.cc stubs.s \
    -shared -L"$torch/lib" -Wl,-rpath,"$torch/lib" -lc10 -ltorch_cpu -ltorch_python \
    -o "$out/dcuforge-torch.so"
