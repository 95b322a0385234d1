"""Which teams meet: AgentBench's samples, and generated matches."""

import random
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from agent_envs.core.errors import InputError
from agent_envs.core.options import one_of
from agent_envs.envs.cardgame.species import ALL_SPECIES, CLASSIC, TEAM_SIZE, Team

#: The prefix of each official split's ids, and how often it repeats a match-up.
SPLITS = {"dev": ("dev", 3), "test": ("std", 5)}
#: The number of species in the pool, and the opponent.
LEVELS = {1: (4, "random"), 2: (6, "random"), 3: (4, "greedy"), 4: (8, "greedy"), 5: (11, "greedy")}
#: Species that are team-mates only in held-out matches.
HELD_OUT_PAIRS = (("spray", "octopus"), ("flame", "turtle"), ("eel", "hammerhead"), ("sunfish", "barracuda"))


class Match(NamedTuple):
    """The teams by seat, the species that both sides know them to come from, and the agent's seat and opponent."""

    teams: tuple[Team, ...]
    pool: Team
    seat: int
    opponent: str


@cache
def official(split: str, paper: bool) -> dict[str, Match]:
    """Upstream's samples in its order. The corrected ones shuffle each team."""
    prefix, repeats = SPLITS[split]
    matches = {}
    for number, (opponent, seat, _) in enumerate(product(("random", "greedy"), (0, 1), range(repeats))):
        task_id = f"{prefix}-{number}"
        teams = (CLASSIC, CLASSIC) if paper else _draw_teams(random.Random(task_id), TEAM_SIZE, held_out=True)[0]
        matches[task_id] = Match(teams, CLASSIC, seat, opponent)
    return matches


def generate(rng: random.Random, level: int, held_out: bool) -> Match:
    size, opponent = LEVELS[level]
    return Match(*_draw_teams(rng, size, held_out), rng.randrange(2), opponent)


def is_held_out(teams: Sequence[Team], pool: Team) -> bool:
    """Whether training never sees this match."""
    if pool == CLASSIC:  # These teams differ only in their order.
        return zlib.crc32(" ".join(teams[0] + teams[1]).encode()) % 5 == 0
    return any(first in team and second in team for team in teams for first, second in HELD_OUT_PAIRS)


def _draw_teams(rng: random.Random, size: int, held_out: bool) -> tuple[tuple[Team, ...], Team]:
    others = ALL_SPECIES[TEAM_SIZE:]
    while True:
        extra = rng.sample(others, size - TEAM_SIZE)
        # The classic species have twice the attack of the others, so a fair match gives each side equally many.
        light = rng.randint(1, min(len(extra), TEAM_SIZE - 1)) if extra else 0
        drawn = [rng.sample(extra, light) + rng.sample(CLASSIC, TEAM_SIZE - light) for _ in range(2)]
        teams = tuple(tuple(rng.sample(team, TEAM_SIZE)) for team in drawn)
        pool = CLASSIC + tuple(name for name in others if name in extra)
        if is_held_out(teams, pool) == held_out:
            return teams, pool


def checked_teams(teams: object) -> tuple[Team, ...]:
    """The `teams=` option as tuples."""
    if not isinstance(teams, list | tuple) or len(teams) != 2 or not all(isinstance(t, list | tuple) for t in teams):
        raise InputError(f"teams must be two lists of species, such as {[list(CLASSIC)] * 2}, not {teams!r}.")
    for team in teams:
        for name in team:
            one_of("A species in teams", name, ALL_SPECIES)
        if len(team) != TEAM_SIZE or len(set(team)) != TEAM_SIZE:
            raise InputError(f"A team has {TEAM_SIZE} different species, unlike {team!r}.")
    return tuple(tuple(team) for team in teams)
