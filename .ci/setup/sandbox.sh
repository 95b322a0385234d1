#!/bin/bash
# A Docker engine, the tools for rootless images, and the root file system that the tests import.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=600 \
    docker.io mmdebstrap uidmap

# The ordinary user whom the tests become.
id agent-envs-test >/dev/null 2>&1 || useradd agent-envs-test

rootfs=/var/tmp/agent-envs-tests/rootfs.tar
if [[ ! -e $rootfs ]]; then
    mkdir -p "$(dirname "$rootfs")"
    # Built in memory, since unpacking packages is slow on a busy disk.
    unshare --mount sh -c 'mount -t tmpfs tmpfs /tmp && exec "$@"' sh \
        mmdebstrap --mode=unshare --variant=minbase --format=tar \
        --include="$(xargs <agent_envs/sandbox/packages.txt)" bookworm - >"$rootfs.partial"
    mv "$rootfs.partial" "$rootfs"
fi
