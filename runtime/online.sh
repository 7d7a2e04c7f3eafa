#!/bin/bash
# online.sh COMMAND...: runs a command with the host's mirrors and certificates.
# They live in $DCUFORGE_NETWORK and in the environment only, so that no image keeps them.
set -e
network=$DCUFORGE_NETWORK

if [ -s "$network/certificates.pem" ]; then
    for name in SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT MAMBA_SSL_VERIFY; do
        export "$name=$network/certificates.pem"
    done
fi
[ ! -f "$network/condarc" ] || export CONDARC=$network/condarc

# In the read-only container of a user's command, apt can install nothing.
[ -w "$network" ] || exec "$@"
export APT_CONFIG=$network/apt.conf
: >"$APT_CONFIG"
[ ! -s "$network/certificates.pem" ] || echo "Acquire::https::CaInfo \"$network/certificates.pem\";" >>"$APT_CONFIG"

# shellcheck disable=SC1091
read -r distribution codename < <(. /etc/os-release 2>/dev/null; echo "$ID $VERSION_CODENAME")
if [ -n "$DCUFORGE_APT_MIRROR" ] && [ "$distribution" = "$DCUFORGE_APT_DISTRIBUTION" ]; then
    components=main
    suites=("$codename")
    if [ "$distribution" = ubuntu ]; then
        components="main universe"
        suites+=("$codename-updates")
    fi
    for suite in "${suites[@]}"; do echo "deb $DCUFORGE_APT_MIRROR $suite $components"; done >"$network/sources.list"
    echo "Dir::Etc::SourceList \"$network/sources.list\"; Dir::Etc::SourceParts \"-\";" >>"$APT_CONFIG"
fi
exec "$@"
