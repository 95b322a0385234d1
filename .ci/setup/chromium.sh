#!/bin/bash
# Debian's Chromium for browser/Live-v0. The headless shell is the same build without the desktop parts.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=600 \
    chromium chromium-headless-shell fonts-dejavu-core
