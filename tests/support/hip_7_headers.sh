#!/bin/bash
# Leaves the headers of HIP 7, hipCUB, rocPRIM and rocThrust in ./include, from Debian's newest suites.
set -euo pipefail
suites=(sid experimental)
# shellcheck source=tests/support/private_apt.sh
. "$(dirname "$0")/private_apt.sh"
(cd apt && apt-get "${private[@]}" download -t experimental lib{amdhip64,hipcub,rocprim,rocthrust}-dev)
for package in apt/*.deb; do dpkg -x "$package" unpacked; done
mv unpacked/usr/include include
grep -q 'define HIP_VERSION_MAJOR \([7-9]\|[1-9][0-9]\)' include/hip/hip_version.h
