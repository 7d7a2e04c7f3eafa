#!/bin/bash
# make.sh COMPILER ARCHIVE [SOURCE...]: makes the archive that the launcher adds to links. Two
# compiles may ask at once.
set -eu
mkdir -p "$(dirname "$2")"
scratch=$(mktemp -d "$2.XXXXXX")
sources=(bridge.c loops.c "${@:3}")
(cd "$(dirname "$0")" && cp "${sources[@]}" "$scratch")
cd "$scratch"
"$1" -c -O2 -fPIC -fvisibility=hidden "${sources[@]}"
ar rcD bridge.a "${sources[@]/%.c/.o}"
mv bridge.a "$2"
