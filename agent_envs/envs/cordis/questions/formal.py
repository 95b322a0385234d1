"""Formal questions: components with invertible effects on cells modulo a prime, over all legal orders."""

import random
from collections.abc import Sequence
from math import prod

from agent_envs.envs.cordis.components import Component, dispose
from agent_envs.envs.cordis.names import draw_names
from agent_envs.envs.cordis.questions.draft import Claim, Draft, conditions
from agent_envs.envs.cordis.questions.groups import LEAVES_PER_GROUP, Group, draw_group
from agent_envs.envs.cordis.questions.question import COUNT, LOCALIZATION, PREDICTION
from agent_envs.envs.cordis.questions.wording import formal_setting
from agent_envs.envs.cordis.state import State
from agent_envs.envs.cordis.system import System

_MODULI = (5, 7, 11)
_CONE_SHARE = (1 / 8, 1 / 3)
_WRONG_VALUES_PER_GROUP = 2


def formal_draft(rng: random.Random, family: str, size: int, held_out: bool) -> Draft | None:
    """A question, or None if this draw makes a poor one."""
    modulus = rng.choice(_MODULI)
    groups = [draw_group(rng, number, modulus) for number in range(size + max(2, size // 2))]
    cells = {}
    for group in groups:
        cells[group.cells[0]], cells[group.cells[1]] = divmod(group.start, modulus)
    rng.shuffle(groups)
    components = _components(rng, groups, size, held_out, tangled=family == LOCALIZATION)
    # Names are drawn at random, so their order hides the structure.
    listing, root, stopping = (
        sorted(components, key=lambda component: component.name),
        components[0].name,
        groups[:size],
    )
    if family == LOCALIZATION:
        state = State.given(System(components, cells, modulus))
        relay = _partial_provider(rng, state)
        return Draft(formal_setting(listing, cells, modulus, relay), sorted(state.cone(relay))) if relay else None
    setting = formal_setting(listing, cells, modulus, root)
    if family == PREDICTION:
        return _prediction(rng, State.given(System(components, cells, modulus)), root, stopping, setting)
    if family == COUNT:
        return Draft(setting, prod(len(group.results) for group in stopping))
    reachable = [(group.cells, divmod(result, modulus)) for group in stopping for result in sorted(group.results)]
    unreachable = [claim for group in stopping for claim in _near_misses(rng, group, modulus)]
    return Draft(setting, *conditions(rng, family, reachable, unreachable, most_false=2 + 3 * size // 2))


def _components(
    rng: random.Random, groups: Sequence[Group], size: int, held_out: bool, *, tangled: bool
) -> list[Component]:
    """Two trees of relays, with a leaf for each effect. The first component is the root over the first `size` groups.

    In a `tangled` system, leaves hang from any relay of either tree.
    """
    relays = 2 * (3 + size // 4)
    names = draw_names(rng, "plugin", relays + LEAVES_PER_GROUP * len(groups), held_out)
    services = [(service,) for service in draw_names(rng, "service", relays, held_out)]
    trees = services[::2], services[1::2]
    components = [
        Component(names.pop(), rng.choice(trees[number % 2][: number // 2]) if number > 1 else (), service)
        for number, service in enumerate(services)
    ]
    for tree, members in zip(trees, (groups[:size], groups[size:]), strict=True):
        effects = [effect for group in members for effect in group.effects]
        needs = rng.choices(services if tangled else tree, k=len(effects))
        components += [Component(names.pop(), need, (), effect) for need, effect in zip(needs, effects, strict=True)]
    return components


def _near_misses(rng: random.Random, group: Group, modulus: int) -> list[Claim]:
    """Unreachable values, each of which agrees with a reachable one in one cell."""
    results = sorted(group.results)
    misses: list[Claim] = []
    while len(misses) < _WRONG_VALUES_PER_GROUP:
        first, second = divmod(results[int(rng.random() * len(results))], modulus)
        changed = int(rng.random() * modulus)
        miss = (first, changed) if rng.random() < 0.5 else (changed, second)
        if miss[0] * modulus + miss[1] not in group.results and (group.cells, miss) not in misses:
            misses.append((group.cells, miss))
    return misses


def _partial_provider(rng: random.Random, state: State) -> str | None:
    """A relay or root with other relays below it, whose loss stops a minority of the system."""
    system = state.system
    relays = system.members(component.name for component in system.components if component.provides)
    low, high = (share * len(system.components) for share in _CONE_SHARE)
    names = [
        component.name
        for position, component in enumerate(system.components[: relays.bit_length()])
        if system.dependents[position] & relays and low <= system.cone(state.running, position).bit_count() <= high
    ]
    return rng.choice(names) if names else None


def _prediction(rng: random.Random, state: State, root: str, groups: Sequence[Group], setting: str) -> Draft:
    system = state.system
    stopping, _ = system.reach(state.running, dispose(root))
    preferred = system.names(stopping)
    rng.shuffle(preferred)
    order = [system.components[position].name for position in system.stop_order(stopping, preferred)]
    values = state.after(dispose(root), order).values
    cells = [
        rng.choice([cell for cell in group.cells if values[cell] != state.values[cell]] or group.cells)
        for group in groups
    ]
    return Draft(
        setting, [values[cell] for cell in cells], ", ".join(cells), f"this order: {', '.join(order)}", tuple(cells)
    )
