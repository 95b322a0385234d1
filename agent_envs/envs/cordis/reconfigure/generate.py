"""Generated tasks: draw a system, search its plans, and take a hard result as the goal."""

import random
from itertools import islice

from agent_envs.envs.cordis.forecast import Forecast
from agent_envs.envs.cordis.names import draw_wording
from agent_envs.envs.cordis.reconfigure.planner import Planner, Result
from agent_envs.envs.cordis.reconfigure.shortcuts import greedy_solves, scripted_results
from agent_envs.envs.cordis.reconfigure.systems import SHAPES, GraphBuilder, flat_system
from agent_envs.envs.cordis.reconfigure.task import GOAL_KINDS, IMPOSSIBLE, SAFE, SOLVABLE, Goal, Task
from agent_envs.envs.cordis.reconfigure.wording import OPENINGS

PAPER_SIZES = (2, 4, 8, 16, 24, 32)
FIRST_LEVEL_WITH_ALL_GOALS = 3

# Small shares, so that neither committing at once nor refusing pays as a habit.
_GOAL_WEIGHTS = (94, 3, 3)
_MAX_SLACK = 2
_PLANS_TO_EXTEND = 25
_GOALS_TO_TRY = 20
# The order must matter, but a system in which it matters everywhere seldom has a short plan.
_MAX_RIVAL_VALUES = 5
_MAX_STATES_IN_A_PROOF = 20_000


def flat_task(rng: random.Random, size: int | None, held_out: bool) -> Task:
    """Level 1. Each slot that two leaves share takes one disposal."""
    start, goal = flat_system(rng, size or rng.choice(PAPER_SIZES), held_out)
    optimum = sum(len(start.system.writes[slot]) - 1 for slot in goal.values)
    return make_task(rng, start, goal, optimum + rng.randint(0, _MAX_SLACK), optimum, held_out)._replace(flat=True)


def graph_task(rng: random.Random, level: int, kind: str | None, held_out: bool) -> Task:
    """Levels 2 to 5."""
    shape = SHAPES[level]
    kind = kind or (rng.choices(GOAL_KINDS, _GOAL_WEIGHTS)[0] if level >= FIRST_LEVEL_WITH_ALL_GOALS else SOLVABLE)
    # Every kind of goal draws its budget alike, so that the budget gives none of them away.
    depth = rng.choice(shape.optima)
    budget = depth + rng.randint(0, _MAX_SLACK)
    hot = shape.spares and rng.random() < 0.5
    while True:
        if (drawn := GraphBuilder(rng, shape, held_out).build(hot)) is None:
            continue
        start, goal = drawn
        if kind == SAFE:
            planner = Planner(start, goal)
            wanted, optimum = planner.result(planner.start), 0
        elif kind == IMPOSSIBLE:
            wanted, optimum = _impossible_result(rng, start, goal, budget), None
        else:
            wanted, optimum = _hard_result(rng, start, goal, depth, budget), depth
        values = {slot: value for slot, value in zip(goal.values, wanted or (), strict=False) if value is not None}
        if len(values) == len(goal.values):
            return make_task(rng, start, goal._replace(values=values), budget, optimum, held_out)


def make_task(
    rng: random.Random, start: Forecast, goal: Goal, budget: int, optimum: int | None, held_out: bool
) -> Task:
    listing = list(start.system.index)
    rng.shuffle(listing)
    return Task(start, goal, budget, optimum, listing, draw_wording(rng, OPENINGS, held_out))


def _hard_result(rng: random.Random, start: Forecast, goal: Goal, depth: int, budget: int) -> Result | None:
    """A result that takes exactly `depth` changes, and that no shortcut reaches."""
    at_once = start.after(goal.change).values
    if not 1 <= sum(len(at_once[slot]) - 1 for slot in goal.values) <= _MAX_RIVAL_VALUES:
        return None
    planner = Planner(start, goal)
    explored = [(len(plan), node, planner.result(node)) for plan, node in planner.explore(depth - 1)]
    easy = {result for *_, result in explored}
    rng.shuffle(explored)
    # A plan that leaves few slots uncertain is the likeliest to need just one more change.
    explored.sort(key=lambda entry: entry[2].count(None) if entry[2] else 1)
    deepest = [node for length, node, _ in explored if length == depth - 1]
    extended = (
        planner.result(successor) for node in deepest[:_PLANS_TO_EXTEND] for _, successor in planner.successors(node)
    )
    results = [result for result in dict.fromkeys(extended) if result and None not in result and result not in easy]
    if not results:
        return None
    rng.shuffle(results)
    scripted = set(scripted_results(planner, goal, budget))
    unscripted = islice((result for result in results if result not in scripted), _GOALS_TO_TRY)
    return next((result for result in unscripted if not greedy_solves(planner, result, budget)), None)


def _impossible_result(rng: random.Random, start: Forecast, goal: Goal, budget: int) -> Result | None:
    """A reachable result with one value altered, so that no plan within the budget gives it and one other value."""
    planner = Planner(start, goal)
    nearby = dict.fromkeys(planner.result(node) for _, node in planner.explore(2))
    if not (certain := [result for result in nearby if result and None not in result]):
        return None
    wanted = dict(zip(goal.values, rng.choice(certain), strict=True))
    altered, kept = rng.sample(list(wanted), 2)
    pair = Planner(start, goal._replace(values={altered: 0, kept: 0}))
    nodes = [node for _, node in islice(pair.explore(budget), _MAX_STATES_IN_A_PROOF)]
    if len(nodes) == _MAX_STATES_IN_A_PROOF:
        return None
    reachable = {result for result in map(pair.result, nodes) if result}
    values = [start.system.defaults[altered], *start.system.writes[altered].values()]
    misses = [value for value in values if (value, wanted[kept]) not in reachable]
    # A value that can be had alone, and only conflicts with the other, is the harder one to see through.
    conflicts = [value for value in misses if any(result[0] == value for result in reachable)]
    return tuple((wanted | {altered: rng.choice(conflicts or misses)}).values()) if misses else None
