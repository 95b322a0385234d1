"""What tests in several folders use."""

import os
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
