# shellcheck shell=bash disable=SC2034
# Sourced before a shim's proof, whose step uses these.
HIPCC='hipcc -c'
TORCH="-std=c++17 -I$(python -c 'import importlib.util as it; print(it.find_spec("torch").submodule_search_locations[0])')/include"
# An archive cannot be empty.
cp proof.* "$PREFIX"
