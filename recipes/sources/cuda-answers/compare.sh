#!/bin/bash
# Runs each program, and names those that do not print what an NVIDIA card printed.
differing=()
for answer in *.txt; do
    name=${answer%.txt}
    "$name" | cmp -s - "$answer" || differing+=("$name")
done
[ ${#differing[@]} = 0 ] && exit
echo "error: these do not print CUDA's answer: ${differing[*]}" >&2
exit 1
