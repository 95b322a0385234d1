"""Generated tasks. Each has a small shop of its own, in which one product fits and the best-ranked ones do not."""

import random
from itertools import count
from typing import NamedTuple

from agent_envs.envs.webshop.catalogue import in_memory
from agent_envs.envs.webshop.generate import wording
from agent_envs.envs.webshop.generate.departments import kinds
from agent_envs.envs.webshop.generate.stock import Request, Stockist
from agent_envs.envs.webshop.goals import Goal, Task
from agent_envs.envs.webshop.products import Product
from agent_envs.envs.webshop.reference import keywords, solvable
from agent_envs.envs.webshop.visit import Visit

_ROUNDS = 10
_OTHER_KINDS = 12


class _Level(NamedTuple):
    """`decoys` look right in the results: they lack an option, or differ in a hidden facet where there is one."""

    facets: int
    hidden_facets: int
    options: int
    decoys: int
    visible_misses: int = 7


_LEVELS = {
    1: _Level(facets=1, hidden_facets=0, options=1, decoys=0),
    2: _Level(facets=2, hidden_facets=0, options=1, decoys=1),
    3: _Level(facets=2, hidden_facets=0, options=2, decoys=2),
    4: _Level(facets=3, hidden_facets=1, options=1, decoys=1),
    5: _Level(facets=4, hidden_facets=2, options=2, decoys=1),
}


def generate_task(rng: random.Random, level: int, held_out: bool) -> Task:
    """Test tasks ask for other kinds of product than training tasks do, in other words."""
    plan = _LEVELS[level]
    request = _request(rng, plan, held_out)
    attributes = list(request.facets.values())
    instruction = wording.instruction(rng, request.kind, attributes, request.options, request.cap, held_out)
    facets = request.department.facets
    contraries = [value for facet, wanted in request.facets.items() for value in facets[facet] if value != wanted]
    for attempt in count():
        # Near misses can push the match off the first page. Fewer are made each time, so the search ends soon.
        products = _stock(rng, request, plan._replace(visible_misses=plan.visible_misses - attempt // 2), held_out)
        goal = Goal("generated", instruction, products[0], attributes, list(request.options.items()), request.cap)
        task = Task(goal, in_memory(products), contraries)
        comes_first = any(task.catalogue.index.search(query)[0] == 0 for query in (instruction, keywords(task)))
        if not comes_first and solvable(task, Visit(task.catalogue), _ROUNDS):
            break
    return task


def change_option(task: Task, visit: Visit, rounds_left: int, rng: random.Random) -> tuple[Task, str] | None:
    """The task with another value for one option, and the customer's words; None if too few rounds are left for any."""
    goal = task.goal
    changes = [(group, old, new) for group, old in goal.options for new in goal.target.options[group] if new != old]
    rng.shuffle(changes)
    for group, old, new in changes:
        words = wording.correction(rng, group, old, new)
        options = list((dict(goal.options) | {group: new}).items())
        changed = task._replace(goal=goal._replace(instruction=f"{goal.instruction} ({words})", options=options))
        if solvable(changed, visit, rounds_left):
            return changed, words
    return None


def _request(rng: random.Random, level: _Level, held_out: bool) -> Request:
    department, kind = rng.choice(kinds(held_out))
    facets = rng.sample(list(department.facets), level.facets)
    groups = rng.sample(list(department.options), level.options)
    cheapest, dearest = department.prices
    return Request(
        department,
        kind,
        facets={facet: rng.choice(department.facets[facet]) for facet in facets},
        hidden=rng.sample(facets, level.hidden_facets),
        options={group: rng.choice(department.options[group]) for group in groups},
        cap=rng.randrange(cheapest, dearest + 1, 5),
    )


def _stock(rng: random.Random, request: Request, level: _Level, held_out: bool) -> list[Product]:
    """The shop's products, of which the first is the only one that fits."""
    stockist, kind, department = Stockist(rng, request), request.kind, request.department

    def some(names: list[str], at_least: int) -> list[str]:
        return rng.sample(names, rng.randint(at_least, len(names)))

    hidden, options = list(request.hidden), list(request.options)
    products = [stockist.product(kind)]
    for _ in range(level.decoys):
        flaws = ([rng.choice(hidden)], []) if hidden else ([], [rng.choice(options)])
        products.append(stockist.product(kind, *flaws))
    for number in range(level.visible_misses):
        too_dear = number % 4 == 0
        wrong = some(hidden, 0) + ([] if too_dear else some(request.shown, 1))
        products.append(stockist.product(kind, wrong, some(options, 0), dear=too_dear or rng.random() < 0.3))
    products += [stockist.accessory(promoted=number == 0) for number in range(rng.randint(3, 5))]
    neighbours = [other for other in department.kinds + held_out * department.held_out_kinds if other != kind]
    for other in rng.choices(neighbours, k=_OTHER_KINDS):
        products.append(stockist.product(other, some(list(request.facets), 0), dear=rng.random() < 0.3))
    return products
