"""What tests in several folders use."""

import importlib
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def unavailable(reason):
    """Skip for users, who may lack a service or data; fail in CI, which must have everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def shared(relative):
    """A reference file or dataset that is kept beside the checkout."""
    path = SHARED / relative
    if not path.exists():
        unavailable(f"needs the reference data {relative}, which is not distributed with the project")
    return path


def needs(module):
    """An optional package."""
    try:
        return importlib.import_module(module)
    except ImportError:
        return unavailable(f"needs the package {module}")


def free_port():
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def cli_command(*arguments):
    """The command line of `agent-envs`."""
    return [sys.executable, "-m", "agent_envs.cli", *map(str, arguments)]


def cli_environment(**variables):
    """The variables under which `agent-envs` finds the modules in this folder."""
    return os.environ | {"PYTHONPATH": str(ROOT / "tests")} | variables


def cli(*arguments, status=0, variables=None, **options):
    """Run `agent-envs` and check its exit status."""
    environment = cli_environment(**variables or {})
    done = subprocess.run(cli_command(*arguments), capture_output=True, text=True, env=environment, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done
