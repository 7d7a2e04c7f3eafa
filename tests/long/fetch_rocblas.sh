#!/bin/bash
# Leaves the kernel library of Debian 13's rocBLAS under ./rocblas: a download of 170 MB, and 2.2 GB unpacked.
set -euo pipefail
# shellcheck source=tests/support/private_apt.sh
. "$(dirname "$0")/../support/private_apt.sh"
(cd apt && apt-get "${private[@]}" download librocblas0)
dpkg -x apt/librocblas0_*.deb rocblas
