#!/bin/bash
# unpack.sh FOLDER ARCHIVE...: unpacks the archives into one folder, on top of a copy of `needs`.
set -eu
mkdir -p "$1"
[ "$1" = needs ] || [ ! -d needs ] || cp -a needs/. "$1"
for archive in "${@:2}"; do
    tar -xzf "$archive" -C "$1" --strip-components=1 --no-same-owner
done
