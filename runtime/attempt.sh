#!/bin/bash
# attempt.sh WORK [--no-steps]: runs the recipe's steps in a clean copy of the source.
# torch tracks no headers for HIP files, so an old tree would keep objects that a fix should change.
set -e
work=$1
launcher=$work/runtime/dcuforge-launcher
rm -rf "$work"/{tree,calls,prefix,originals,ported,unhooked,unedited}
mkdir "$work/calls" "$work/prefix"
[ ! -d "$work/needs" ] || cp -a "$work/needs/." "$work/prefix"
cp -a "$work/source" "$work/tree"
[ ! -f "$work/ages.json" ] || "$launcher" set-times "$work/ages.json" "$work/tree"
"$launcher" apply-edits
if [ -n "$DCUFORGE_STEPS_CACHE" ]; then
    # In a container we may be root, and the cache is the user's. One that cannot be written fails
    # no build.
    { mkdir -p "$DCUFORGE_STEPS_CACHE" && chown --reference="${DCUFORGE_STEPS_CACHE%/*}" "$DCUFORGE_STEPS_CACHE"; } 2>/dev/null || true
fi
[ $# = 1 ] || exit 0
cd "$work/tree"
umask 022
PATH=$work/stubs:$PATH exec bash -e -o pipefail "$work/steps.sh"
