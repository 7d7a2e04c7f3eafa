#!/bin/bash
# collect_wheels.sh FOLDER: moves the wheels that the steps made to `built`, and leaves those that
# the source came with.
set -eu
shopt -s nullglob
rm -rf built
mkdir built
for wheel in "$1"/*.whl; do
    cmp -s "$wheel" "source/${wheel#tree/}" || mv "$wheel" built/
done
