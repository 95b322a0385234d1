"""Scripted strategies that must not solve a generated task. The generator discards the goals that they reach."""

from collections.abc import Iterator
from operator import ne

from agent_envs.envs.cordis.components import Change, dispose
from agent_envs.envs.cordis.reconfigure.planner import Node, Planner, Result
from agent_envs.envs.cordis.reconfigure.task import Goal
from agent_envs.envs.cordis.system import positions


def scripted_results(planner: Planner, goal: Goal, budget: int) -> Iterator[Result | None]:
    """What each rule of thumb guarantees, wherever within the budget it stops."""
    system, running = planner.system, planner.start[0]
    cone, _ = system.reach(running, goal.change)
    oldest_first = list(positions(cone))[1:]
    writers = ([position for position in system.writes[slot] if cone >> position & 1] for slot in goal.values)
    all_but_first = sorted({position for group in writers for position in group[1:]})
    largest_first = sorted(oldest_first, key=lambda position: -system.cone(running, position).bit_count())
    for rule in (all_but_first, all_but_first[::-1], oldest_first[::-1], largest_first):
        changes = [dispose(system.components[position].name) for position in rule]
        yield from map(planner.result, _follow(planner, changes, budget))


def _follow(planner: Planner, changes: list[Change], budget: int) -> Iterator[Node]:
    node = planner.start
    for change in changes:
        if budget and (successor := dict(planner.successors(node)).get(change)):
            node, budget = successor, budget - 1
            yield node


def greedy_solves(planner: Planner, wanted: Result, budget: int) -> bool:
    """Whether always taking a change that leaves the fewest slots wrong can succeed, with unlimited what-ifs.

    Every way of breaking ties is followed while the count improves, and through one change that does not improve it.
    """

    def misses(node: Node) -> int:
        result = planner.result(node)
        return len(wanted) + 1 if result is None else sum(map(ne, result, wanted))

    frontier = {(planner.start, misses(planner.start), False)}
    for _ in range(budget):
        previous, frontier = frontier, set()
        for node, before, stalled in previous:
            scored = [(misses(successor), successor) for _, successor in planner.successors(node)]
            best = min((count for count, _ in scored), default=before)
            if best == 0:
                return True
            if best < before or not stalled:
                stalls = stalled or best >= before
                frontier.update((successor, best, stalls) for count, successor in scored if count == best)
    return False
