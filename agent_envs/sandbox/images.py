"""The names of images, and what the default one holds."""

import re
from pathlib import Path

from agent_envs.core.data import cache_dir
from agent_envs.core.errors import InputError

DEFAULT_IMAGE = "default"
# What AgentBench's image installs, what comes with Ubuntu or as a recommendation there, and sudo.
PACKAGES = Path(__file__).with_name("packages.txt").read_text().split()


def is_image_name(name: str) -> bool:
    return re.fullmatch(r"[a-z0-9]+([._-][a-z0-9]+)*", name) is not None and len(name) <= 100


def checked_name(name: str) -> str:
    if not is_image_name(name):
        raise InputError(f"An image's name has lower-case letters and digits, joined by . _ or -, unlike {name!r}.")
    return name


def image_folder(name: str) -> Path:
    """Where the namespace backend keeps the image of this name."""
    return cache_dir() / "images" / checked_name(name)
