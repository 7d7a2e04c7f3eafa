#!/bin/bash
# build_and_run.sh FOLDER...: in each folder, `build` is to make `program`, which then runs.
# It leaves `log`, and `printed` if there was a program.
for_each() {
    cd "$1" || exit
    bash build >log 2>&1 || exit 0
    timeout 300 ./program >printed 2>>log </dev/null || echo "it ended with $?" >>printed
}
export -f for_each
# shellcheck disable=SC2016
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'for_each "$0"'
