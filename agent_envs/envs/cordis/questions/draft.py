"""What the formal and native generators share: a question before it is worded, and lists of conditions."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_envs.envs.cordis.listed import ListedOrders
from agent_envs.envs.cordis.questions.question import REACHABLE
from agent_envs.envs.cordis.questions.wording import condition

#: Some slots, and values that they might end with.
Claim = tuple[tuple[str, ...], tuple[int, ...]]

_TRUE_PER_FALSE = (0.2, 0.55)


class Draft(NamedTuple):
    """`items` and `order` fill the blanks of a wording."""

    setting: str
    gold: Any
    items: str = ""
    order: str = ""
    observables: tuple[str, ...] = ()
    listed: ListedOrders | None = None


def conditions(
    rng: random.Random, family: str, reachable: Sequence[Claim], unreachable: Sequence[Claim], most_false: int
) -> tuple[list[str], str]:
    """The true labels and the labelled list. Few are true, and not a fixed share, so naming them all earns little."""
    equal = family == REACHABLE
    true, false = (reachable, unreachable) if equal else (unreachable, reachable)
    claims = [(claim, False) for claim in rng.sample(false, min(len(false), most_false))]
    wanted = max(1, round(len(claims) * rng.uniform(*_TRUE_PER_FALSE)))
    claims += [(claim, True) for claim in rng.sample(true, min(len(true), wanted))]
    rng.shuffle(claims)
    gold, lines = [], []
    for number, ((slots, values), holds) in enumerate(claims, 1):
        label = f"c{number:02}"
        lines.append(f"{label}: {condition(slots, equal, values)}")
        if holds:
            gold.append(label)
    return sorted(gold), "\n".join(lines)
