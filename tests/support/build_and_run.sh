#!/bin/bash
# build_and_run.sh build|run FOLDER...: in each folder, `build` is to make `program`, which then runs.
# It leaves `log`, and `printed` if there was a program.
build() {
    bash build >log 2>&1 || rm -f program
}
run() {
    [ -f program ] || return 0
    timeout 300 ./program >printed 2>>log </dev/null || echo "it ended with $?" >>printed
}
export -f build run
step=$1
shift
# shellcheck disable=SC2016
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'cd "$1" && "$0"' "$step"
