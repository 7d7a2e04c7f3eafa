#!/bin/bash
# The only step with a network: Debian's HIP, conda-forge's torch, and CUDA's headers for the facade.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=containers/open/hip-packages.sh
. "$here/hip-packages.sh"
conda=/opt/conda

micromamba=$DCUFORGE_NETWORK/micromamba
if ! "$micromamba" --version >/dev/null 2>&1; then
    echo "fetching micromamba"
    apt-get install -y -qq --no-install-recommends python3-pip
    python3 -m pip install --quiet --target rattler py-rattler
    PYTHONPATH=rattler python3 "$here/fetch_micromamba.py" bootstrap
    apt-get purge -y -qq --autoremove python3-pip
    micromamba=bootstrap/bin/micromamba
fi

echo "installing torch"
HOME=$scratch "$micromamba" create --quiet --yes --root-prefix "$scratch/mamba" --prefix "$conda" \
    --override-channels --channel conda-forge \
    'pytorch=2.1.0=cpu_generic_py38*' 'numpy<2' 'setuptools<70' wheel pip

# It records the addresses that packages came from.
rm -rf "$conda/conda-meta"
# glibc 2.41 refuses a library that asks for an executable stack.
patchelf --clear-execstack "$conda/lib/libtorch_cpu.so"
ln -s "$conda"/bin/{python,python3,pip} /usr/local/bin/
echo open >"$here/name"
finish_with python "$here/tools"
