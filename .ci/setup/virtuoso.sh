#!/bin/sh
# Virtuoso's programs alone: this package has no system service. Tests start their own server on loopback.
set -eu
command -v virtuoso-t >/dev/null ||
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y --no-install-recommends \
        virtuoso-opensource-7-bin
