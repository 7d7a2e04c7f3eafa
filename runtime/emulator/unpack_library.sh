#!/bin/bash
# unpack_library.sh PACKAGE [PATTERN...] FOLDER: unpacks a fetched package's libraries, without the
# files that match.
set -euo pipefail
package=$1 folder=${*: -1} patterns=("${@:2:$#-2}")
dpkg-deb --fsys-tarfile fetched/os/"$package"_*.deb |
    tar -x -C "$folder" --no-same-owner --strip-components=4 "${patterns[@]/#/--exclude=}" \
        ./usr/lib/x86_64-linux-gnu
rm -rf fetched
