#!/bin/bash
# glob.sh FOLDER PATTERN...: prints the paths in the folder that match, pattern by pattern.
set -eu
folder=$1
shift
for pattern; do
    for path in "$folder"/$pattern; do
        if [ -e "$path" ]; then
            printf '%s\n' "$path"
        fi
    done
done
