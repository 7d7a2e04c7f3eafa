#!/bin/bash
# Builds /source in the open image as its user would, with ninja and ccache.
# shellcheck disable=SC1091
. /opt/dtk/env.sh
set -e
cp -r /source /tmp/source
cd /tmp/source
export PYTORCH_ROCM_ARCH=gfx906 FORCE_CUDA=1 FORCE_ONLY_CUDA=1
if [ -f csrc/cuda/scatter_cuda.cu ]; then
    # The repair that dcuforge would make.
    export CPATH=/shim
    sed -i '1i #include <after-torch/half_intrinsics.h>' csrc/cuda/*.cu
fi
sed -i 's/use_ninja=False/use_ninja=True/' setup.py
mkdir /tmp/bin
for name in ccache g++ c++; do ln -s /tools/bin/ccache /tmp/bin/$name; done
ln -s /tools/bin/ninja /tmp/bin
export PATH=/tmp/bin:$PATH PYTORCH_NVCC="ccache /opt/dtk/bin/hipcc" CCACHE_DIR=/ccache MAX_JOBS=2
python setup.py bdist_wheel
