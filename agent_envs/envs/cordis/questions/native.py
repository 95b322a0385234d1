"""Native questions: a Cordis program and a list of orders, drawn so that no answer follows without reading them.

Every slot in question has three or four writers. The listed orders show only some of the ways in which those can
finish, so having several writers makes a slot neither sensitive nor in need of repair.
"""

import random

from agent_envs.envs.cordis.components import Component, write
from agent_envs.envs.cordis.listed import ListedOrders
from agent_envs.envs.cordis.names import draw_names
from agent_envs.envs.cordis.questions.draft import Claim, Draft, conditions
from agent_envs.envs.cordis.questions.question import COUNT, LOCALIZATION, PREDICTION, RECONFIGURATION
from agent_envs.envs.cordis.questions.wording import native_setting
from agent_envs.envs.cordis.state import State
from agent_envs.envs.cordis.system import System

_MIN_SLOTS = 3
_MAX_ORDERS = 32
_WRITERS = (3, 3, 4)
_SENSITIVE_SHARE = (0.15, 0.45)


def _listed(rng: random.Random, size: int, order_count: int, held_out: bool, sensitive_share: float) -> ListedOrders:
    writer_counts = rng.choices(_WRITERS, k=max(_MIN_SLOTS, size // 2))
    bystander_counts = rng.choices(_WRITERS, k=max(1, size // 8))
    counts = writer_counts + bystander_counts
    provider, other, *names = draw_names(rng, "plugin", 2 + sum(counts), held_out)
    services = draw_names(rng, "service", 2, held_out)
    slots = draw_names(rng, "slot", len(counts), held_out)
    values = rng.sample(range(10_000, 1_000_000), len(names) + len(slots))
    groups = [
        [
            Component(names.pop(), (services[number >= len(writer_counts)],), effect=(write(slot, values.pop()),))
            for _ in range(count)
        ]
        for number, (slot, count) in enumerate(zip(slots, counts, strict=True))
    ]
    leaves = [leaf for group in groups for leaf in group]
    rng.shuffle(leaves)
    providers = sorted([Component(provider, provides=(services[0],)), Component(other, provides=(services[1],))])
    system = System(providers + leaves, dict(zip(slots, values, strict=True)))
    stopping = [[leaf.name for leaf in group] for group in groups[: len(writer_counts)]]
    return ListedOrders(State.start(system), provider, _orders(rng, stopping, order_count, sensitive_share))


def _orders(rng: random.Random, groups: list[list[str]], count: int, sensitive_share: float) -> list[list[str]]:
    """Orders that repeat a few patterns for each group of writers, interleaved afresh each time."""
    patterns = []
    for group in groups:
        variants = [rng.sample(group, len(group))]
        if rng.random() < sensitive_share:
            variants += [rng.sample(group, len(group)) for _ in range(rng.randint(1, 2))]
        elif rng.random() < 0.5:
            variants.append(variants[0][-2::-1] + variants[0][-1:])  # Another order with the same last writer.
        patterns.append(variants)
    profiles = [[rng.choice(variants) for variants in patterns] for _ in range(rng.randint(2, count))]
    profiles += rng.choices(profiles, k=count - len(profiles))
    rng.shuffle(profiles)
    orders = []
    for profile in profiles:
        times = [pair for names in profile for pair in zip(sorted([rng.random() for _ in names]), names, strict=True)]
        orders.append([name for _, name in sorted(times)])
    return orders


def native_draft(rng: random.Random, family: str, size: int, held_out: bool, two_schedules: bool) -> Draft | None:
    """A question, or None if this draw makes a poor one."""
    order_count = 2 if two_schedules else min(max(size, 4), _MAX_ORDERS)
    sensitive_share = rng.uniform(*_SENSITIVE_SHARE) * (1 if family in (LOCALIZATION, RECONFIGURATION) else 2)
    listed = _listed(rng, size, order_count, held_out, sensitive_share)
    setting, slots = native_setting(listed), sorted(listed.writers)
    if family == RECONFIGURATION:
        later_writers = sum(len(names) - 1 for names in listed.writers.values())
        if not 0 < len(listed.minimal_plan) < later_writers:
            return None
        return Draft(setting, listed.minimal_plan, ", ".join(slots), listed=listed)
    if family == PREDICTION:
        number = rng.randrange(order_count)
        values = listed.finals[number].values
        gold = [values[slot] for slot in slots]
        return Draft(setting, gold, ", ".join(slots), f"order {number + 1}", tuple(slots))
    if family == COUNT:
        return Draft(setting, listed.count)
    sensitive = listed.sensitive_slots
    if family == LOCALIZATION:
        return Draft(setting, sensitive) if 0 < len(sensitive) < len(slots) else None
    # Each value is one that some writer remembers, so only the listed orders tell which can be left behind.
    state = listed.state
    reachable: list[Claim] = []
    unreachable: list[Claim] = []
    for slot in slots:
        left = listed.reachable(slot)
        for name in listed.writers[slot]:
            value = state.remembered[state.system.index[name]][slot]
            (reachable if value in left else unreachable).append(((slot,), (value,)))
    if not sensitive or len(unreachable) < 2:
        return None
    return Draft(setting, *conditions(rng, family, reachable, unreachable, most_false=2 * len(slots)))
