#!/bin/bash
# overlay_source.sh FOLDER...: lays each installed package over the one of its name in these
# folders. A test that runs in a source's folder imports that one, which has no libraries of its
# own.
set -eu
shopt -s nullglob
for folder; do
    for package in installed/*/; do
        twin=$folder/$(basename "$package")
        [ ! -d "$twin" ] || [ -L "$twin" ] || cp -a --remove-destination "$package." "$twin"
    done
done
