#!/bin/bash
# load.sh FILE...: fails if the loader lacks a library for one of the files, or a symbol for a
# program.
status=0
for file in "$@"; do
    flags=(-r)
    # A plug-in may take symbols from the program that loads it.
    [[ ${file##*/} != *.so* ]] || flags=()
    LC_ALL=C ldd "${flags[@]}" "$file" 2>&1 | grep 'not found\|undefined symbol' | sed 's/^\s*/error: /' | grep . && status=1
done
exit $status
