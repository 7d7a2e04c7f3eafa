#!/bin/bash
# current_hip.sh IMAGE: makes an image of Debian's unstable suite with the newest HIP that Debian has, and no torch.
set -euo pipefail
mirror=${DCUFORGE_DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format "\$(REPO_URI)" | grep '/debian/$' | sed -n 1p)}
# Without its recommendations, since the libraries' own kernels weigh gigabytes.
install="apt-get install -y -qq --no-install-recommends -t experimental hipcc libhipcub-dev librocthrust-dev"
# These suites expire within days, and the host's apt knows whether its mirror keeps them longer.
apt-config dump Acquire::Check-Valid-Until >expiry.conf
mmdebstrap --aptopt="$PWD/expiry.conf" --quiet --variant=apt --skip=chroot/mount --include=g++,make,cmake,python3 \
    --chrooted-customize-hook="$install" --customize-hook="rm \"\$1/etc/apt/sources.list\"" \
    sid root.tar "deb $mirror sid main" "deb $mirror experimental main"
docker import root.tar "$1"
rm root.tar
