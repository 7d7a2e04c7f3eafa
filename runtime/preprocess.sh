#!/bin/bash
# preprocess.sh ROOT LINE...: prints what hipcc's preprocessor makes of the lines, errors or not.
printf '%s\n' "${@:2}" | "$1/bin/hipcc" -E -P -w -ferror-limit=0 -x c++ - 2>/dev/null || true
