#!/bin/bash
# in_folder.sh FOLDER COMMAND...: runs a command in a folder.
cd -- "$1" && exec "${@:2}"
