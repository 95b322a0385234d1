"""OpenEnv cannot be installed beside the current MCP SDK, so its tests run under another interpreter."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from support import ROOT, unavailable

OPENENV_PYTHON = Path("/opt/agent-envs/openenv/bin/python")


def test_with_openenvs_own_client():
    python = Path(sys.executable) if importlib.util.find_spec("openenv") else OPENENV_PYTHON
    if not python.exists():
        unavailable("needs the package openenv, here or in the virtual environment that .ci/setup/serving.sh makes")
    cases = Path(__file__).with_name("openenv_cases.py")
    command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", cases]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
