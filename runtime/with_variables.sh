# shellcheck shell=bash
# with_variables.sh exact|added COMMAND...: runs a command with the assignments in the file .variables.
assignments=()
while IFS= read -r -d '' assignment; do assignments+=("$assignment"); done <.variables
[ "$1" = added ] || exec env -i "${assignments[@]}" "${@:2}"
for assignment in "${assignments[@]}"; do export "${assignment?}" 2>/dev/null; done
exec "${@:2}"
