#!/bin/bash
# The only step with a network: Debian's HIP, conda-forge's torch, and CUDA's headers for the facade.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=containers/open/hip-packages.sh
. "$here/hip-packages.sh"
conda=/opt/conda

echo "installing torch"
from_conda_forge "$conda" 'pytorch=2.1.0=cpu_generic_py38*' 'numpy<2' 'setuptools<70' wheel pip
# glibc 2.41 refuses a library that asks for an executable stack.
patchelf --clear-execstack "$conda/lib/libtorch_cpu.so"
ln -s "$conda"/bin/{python,python3,pip} /usr/local/bin/
finish_with python "$here/tools"
