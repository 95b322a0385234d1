#!/bin/bash
# OpenEnv requires an older MCP SDK than the `mcp` extra does, so its tests run in a virtual environment of their own.
set -euo pipefail

venv=/opt/agent-envs/openenv
if [ ! -x "$venv/bin/uv" ]; then
    python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet uv
fi
# Built from links to the checkout, in which another installer may be writing metadata at the same time.
mkdir -p "$venv/project"
ln -sfn "$PWD"/{pyproject.toml,README.md,LICENSE,agent_envs,baselines,wrappers} "$venv/project/"
"$venv/bin/uv" pip install --quiet --python "$venv" --editable "$venv/project[openenv,docker,playwright]" \
    hypothesis pytest pytest-timeout
# Byte code for what the tests import, which is a small part of what is installed.
PYTHONDONTWRITEBYTECODE='' "$venv/bin/python" -c "import gymnasium, hypothesis, openenv.core.env_server, pytest"
