"""What a customer wants."""

import random
from collections.abc import Sequence
from typing import Literal, NamedTuple

from agent_envs.envs.webshop.catalogue import Catalogue
from agent_envs.envs.webshop.products import Product

NO_CAP = 1_000_000.0

_CAP_STEPS = range(10, 1000, 10)


class Goal(NamedTuple):
    """`options` are (group, value) pairs. Human goals name no groups, so theirs are empty strings."""

    family: Literal["human", "synthetic", "generated"]
    instruction: str
    target: Product
    attributes: Sequence[str]
    options: Sequence[tuple[str, str]]
    price_cap: float


class Task(NamedTuple):
    """A goal and its shop. `contraries` are attributes that exclude one which a generated goal asks for."""

    goal: Goal
    catalogue: Catalogue
    contraries: Sequence[str] = ()


def with_price_cap(goal: Goal) -> Goal:
    """Add a cap above the target's price, drawn as upstream draws it but from a seed that the goal fixes."""
    price = goal.target.price
    steps = [step for step in _CAP_STEPS if step > price][:4]
    if len(steps) < 2:
        return goal
    # A product's synthetic goals share one cap.
    rng = random.Random(f"cap {goal.target.asin} {goal.instruction if goal.family == 'human' else ''}")
    cap = float(max(rng.sample(steps, 2)))
    return goal._replace(instruction=f"{goal.instruction}, and price lower than {cap:.2f} dollars", price_cap=cap)
