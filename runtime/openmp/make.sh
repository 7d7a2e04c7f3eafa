#!/bin/bash
# make.sh CLANG ARCHIVE: makes the archive that the launcher adds to links. Two compiles may ask for it at once.
set -eu
scratch=$(mktemp -d "$2.XXXXXX")
cp "$(dirname "$0")/bridge.c" "$scratch"
cd "$scratch"
"$1" -c -O2 -fPIC -fvisibility=hidden bridge.c -o bridge.o
ar rcD bridge.a bridge.o
mv bridge.a "$2"
