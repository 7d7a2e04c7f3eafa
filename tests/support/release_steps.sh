#!/bin/bash
# release_steps.sh TORCH_FOLDER VERSION: builds the project with that release's files in torch/utils.
rm -r "$1/utils/hipify"
mv release/* "$1/utils"
echo "__version__ = '$2'" >>"$1/version.py"
# From 2.7 on, torch looks for ROCm only if it was built for a GPU.
echo 'cuda._is_compiled = lambda: True' >>"$1/__init__.py"
setuptools=$(python -c 'import setuptools; print(setuptools.__version__)')
echo "versions: torch $2, setuptools $setuptools, $(python -m pip --version | cut -d' ' -f1,2)"
python -m pip wheel --verbose --no-build-isolation --no-deps --wheel-dir dist .
