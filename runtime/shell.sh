#!/bin/bash
# shell.sh RECORD FOLDER [COMMAND...]: runs a command, or a shell, in a folder of the tree. It first
# writes the commands `dcuforge-steps` and, given the RECORD of a failed call, `dcuforge-failed`.
work=$PWD
printf '#!%s\ncd %q && PATH=%q exec bash -e -o pipefail ../steps.sh\n' "$BASH" "$work/tree" "$work/stubs:$PATH" >tools/dcuforge-steps
[ -z "$1" ] || printf '#!%s\nexec %q rerun %q\n' "$BASH" "$work/runtime/dcuforge-launcher" "$1" >tools/dcuforge-failed
chmod +x tools/*
cd "tree/$2" || exit
umask 022
[ $# -gt 2 ] || PS1='(dcuforge) \w\$ ' exec bash --norc
exec "${@:3}"
