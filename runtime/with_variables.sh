# shellcheck shell=bash
# with_variables.sh exact|added FILE COMMAND...: runs a command with the assignments in a file.
assignments=()
while IFS= read -r -d '' assignment; do assignments+=("$assignment"); done <"$2"
[ "$1" = added ] || exec env -i "${assignments[@]}" "${@:3}"
for assignment in "${assignments[@]}"; do export "${assignment?}" 2>/dev/null; done
exec "${@:3}"
