"""Sizes, names and wordings of generated systems. The held-out split has its own names and wordings."""

import random
from collections.abc import Sequence
from functools import cache

from agent_envs.core.errors import InputError
from agent_envs.core.options import positive

MAX_SIZE = 256

_STEMS = {
    "plugin": (
        "auth cache chart cron diff feed index lint mail notes pager proxy queue shell sync trace",
        "audit badge clock draft forum guard inbox label merge radar relay scout spell tally vault wiki",
    ),
    "service": ("bus disk http keys log model net sql", "blob dns gpu mesh rpc smtp tls vfs"),
    "slot": ("batch delay depth limit port quota retry width", "burst grace lease margin nice span ttl weight"),
    "event": ("charge_card purge_logs send_invoice wipe_disk", "burn_token close_account drop_table page_oncall"),
}
_NUMBERS = range(1, 100)


def checked_size(size: int | None) -> int | None:
    """The `size` option, if the pools hold enough names for it."""
    if positive("size", size) is not None and not 2 <= (size or 0) <= MAX_SIZE:
        raise InputError(f"size must be from 2 to {MAX_SIZE}, not {size}.")
    return size and int(size)


@cache
def _pool(kind: str, held_out: bool) -> list[str]:
    return [f"{stem}{number}" for stem in _STEMS[kind][held_out].split() for number in _NUMBERS]


def draw_names(rng: random.Random, kind: str, count: int, held_out: bool) -> list[str]:
    """Distinct names of plugins, services, slots or events, which say nothing about structure."""
    names: dict[str, None] = {}
    while len(names) < count:  # Twice as fast as `sample`, which would take a seventh of a question's time.
        names |= dict.fromkeys(rng.choices(_pool(kind, held_out), k=count - len(names)))
    return list(names)


def draw_wording(rng: random.Random, wordings: Sequence[str], held_out: bool) -> str:
    """One of the wordings. The last is kept for the held-out split."""
    return wordings[-1] if held_out else rng.choice(wordings[:-1])
