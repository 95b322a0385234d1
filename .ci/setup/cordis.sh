#!/bin/bash
# Node.js and the pinned Cordis, where runtime="node" looks for it.
set -euo pipefail

if ! command -v node >/dev/null || ! command -v npm >/dev/null; then
    apt-get install -y -o DPkg::Lock::Timeout=600 --no-install-recommends nodejs npm
fi

version=$(sed -n 's/^CORDIS_VERSION = "\(.*\)"$/\1/p' agent_envs/envs/cordis/node.py)
folder="${AGENT_ENVS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/agent-envs}/cordis-$version"
if [ ! -d "$folder/node_modules/cordis" ]; then
    npm install --prefix "$folder" --ignore-scripts --no-package-lock --no-audit --no-fund "cordis@$version"
fi
