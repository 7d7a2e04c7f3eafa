#!/bin/bash
# Arranges the packages as DTK does, and makes the CPU torch compile as a ROCm one.
set -euo pipefail
here=$(dirname "$0")
dtk=/opt/dtk-open
# shellcheck source=containers/open/hip.sh
. "$here/hip.sh"

echo "laying out /opt/dtk"
ln -s "$dtk" /opt/dtk
mkdir -p "$dtk"/{bin,lib,.info,hip/{bin,include,lib,share}}
lay_out_hip
ln -s ../hip/include/hip "$dtk/include/hip"
install -m 755 "$here/hipcc.sh" "$dtk/bin/hipcc"
ln -s ../../bin/hipcc "$dtk/hip/bin/hipcc"
install -m 644 "$here/env.sh" "$dtk/env.sh"
install -m 644 "$here/cuda-env.sh" "$dtk/cuda/env.sh"
cp "$dtk/.info/version" "$dtk/.info/version-dev"
# The probe reads this, so an image derived from this one is known to be compile-only too.
cp "$here/name" "$dtk/.info/dcuforge-compile-only"
# torch 2.1 includes the flat name.
echo '#include <hipsparse/hipsparse.h>' >"$dtk/include/hipsparse.h"

echo "deriving a ROCm torch"
torch=$(python "$here/derive_torch.py")
flags=(-std=c++17 -D__HIP_PLATFORM_AMD__ -DUSE_ROCM -I"$torch/include" -I"$dtk/include")
cd "$here"
builtins=-resource-dir=$("$clang" -print-resource-dir)
PYTHONPATH=tools python math_libraries.py "$dtk/lib" "${flags[@]}" "$builtins"
PYTHONPATH=tools python declared_symbols.py "$torch" "${flags[@]}" "$builtins" -x hip --cuda-host-only -nogpulib \
    --rocm-path=/usr --hip-path="$dtk/hip"
link=(-fPIC -shared -L"$torch/lib")
g++ "${flags[@]}" -O1 "${link[@]}" standin.cpp c10.s -lc10 -Wl,-soname,libc10_hip.so -o "$torch/lib/libc10_hip.so"
g++ "${link[@]}" torch.s -lc10_hip -Wl,-soname,libtorch_hip.so -o "$torch/lib/libtorch_hip.so"
cat "$here/load_standins.py" >>"$torch/__init__.py"
python -c 'import torch; assert torch.version.hip'
