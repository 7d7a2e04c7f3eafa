#!/bin/bash
# merge.sh OBJECT: puts into one of clang's objects what it calls of LLVM's OpenMP runtime. Any
# linker then needs only GNU's runtime, as for an object of nvcc's.
set -eu -o pipefail
here=$(dirname "$0")
archive=$here/../../openmp/libdcuforge_constructs.a
renames=$(nm -u "$1" | sed -n 's/.* \(__kmpc_.*\)/--redefine-sym=\1=dcuforge\1/p')
[ -f "$archive" ] || bash "$here/make.sh" gcc "$archive" constructs.c
# shellcheck disable=SC2086
objcopy $renames "$1" "$1.renamed"
trap 'rm -f "$1.renamed"' EXIT
ld -r "$1.renamed" "$archive" -o "$1"
objcopy --wildcard --localize-symbol='dcuforge__kmpc_*' "$1"
