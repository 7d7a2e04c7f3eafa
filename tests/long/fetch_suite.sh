#!/bin/bash
# Leaves torch-scatter's own tests in ./suite, and pytest for the open toolchain's Python in ./site.
set -euo pipefail
# shellcheck source=tests/support/private_apt.sh
. "$(dirname "$0")/../support/private_apt.sh"
(cd apt && apt-get "${private[@]}" source --download-only --tar-only pytorch-scatter)
mkdir suite
tar xf apt/pytorch-scatter_2.1.2.orig.tar.* -C suite --strip-components=2 --wildcards '*/test/*'
python3 -m pip install --quiet --target site --python-version 3.8 --only-binary :all: 'pytest<8.4' exceptiongroup tomli
