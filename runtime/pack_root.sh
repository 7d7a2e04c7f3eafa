# shellcheck shell=bash
# Writes the container's root file system to the output, without what the engine has mounted into
# it.
mounted=()
while read -r _ point _; do
    [ "$point" = / ] || mounted+=("--exclude=.$point/*")
    [ ! -f "$point" ] || mounted+=("--exclude=.$point")
done </proc/mounts
exec tar -c -C / --anchored "${mounted[@]}" --mode=u+rwX .
