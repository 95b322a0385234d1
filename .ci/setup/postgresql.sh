#!/usr/bin/env bash
# PostgreSQL for the store's tests, which start a server of their own; iproute2 for Ray's network namespace.
set -euo pipefail
apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 postgresql iproute2
