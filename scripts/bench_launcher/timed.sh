#!/bin/bash
# Installed under a compiler's name. It runs that compiler, and notes when it began and ended.
began=$EPOCHREALTIME
"$0.real" "$@"
status=$?
echo "$began $EPOCHREALTIME" >>/tmp/spans
exit $status
