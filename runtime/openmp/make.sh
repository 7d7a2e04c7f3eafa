#!/bin/bash
# make.sh CLANG ARCHIVE: makes the archive that the launcher adds to links. Two compiles may ask at
# once.
set -eu
mkdir -p "$(dirname "$2")"
scratch=$(mktemp -d "$2.XXXXXX")
cp "$(dirname "$0")"/{bridge,loops}.c "$scratch"
cd "$scratch"
"$1" -c -O2 -fPIC -fvisibility=hidden bridge.c loops.c
ar rcD bridge.a bridge.o loops.o
mv bridge.a "$2"
