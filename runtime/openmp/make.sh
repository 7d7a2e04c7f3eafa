#!/bin/bash
# make.sh CLANG: makes the archive that the launcher adds to links under --host-compiler clang.
set -eu
"$1" -c -O2 -fPIC -fvisibility=hidden runtime/openmp/bridge.c -o bridge.o
ar rcD libdcuforge_openmp.a bridge.o
