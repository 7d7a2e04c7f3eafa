#!/bin/bash
# fetch.sh PACKAGE...: unpacks Debian 13's packages under ./root, unless that has been done.
set -euo pipefail
# shellcheck source=tests/support/private_apt.sh
. "$(dirname "$0")/../support/private_apt.sh"
for package; do
    [ ! -e "$package.unpacked" ] || continue
    (cd apt && apt-get "${private[@]}" download "$package")
    dpkg -x apt/"$package"_*.deb root
    rm apt/"$package"_*.deb
    touch "$package.unpacked"
done
