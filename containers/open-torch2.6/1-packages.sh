#!/bin/bash
# The only step with a network: HIP, Debian's torch, and CUDA's headers for the facade.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=containers/open/hip-packages.sh
. "$here/hip-packages.sh"

echo "installing torch"
apt-get install -y -qq --no-install-recommends \
    python3-torch libtorch-dev python3-dev python3-pip python3-setuptools python3-wheel python3-numpy pybind11-dev
ln -s /usr/bin/python3 /usr/local/bin/python
# torch's headers name one type of this library, which Debian lacks.
mkdir "$dtk/include/hipblaslt"
echo 'typedef void* hipblasLtHandle_t;' >"$dtk/include/hipblaslt/hipblaslt.h"
finish_with python "$here/tools"
