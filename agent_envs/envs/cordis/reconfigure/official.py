"""The reconfiguration questions of a CordisBench file as interactive tasks, judged on all orders."""

import random

from agent_envs.core.errors import InputError
from agent_envs.envs.cordis.components import dispose
from agent_envs.envs.cordis.forecast import Forecast
from agent_envs.envs.cordis.reconfigure.generate import make_task
from agent_envs.envs.cordis.reconfigure.planner import shortest_plan
from agent_envs.envs.cordis.reconfigure.task import Goal, Task
from agent_envs.envs.cordis.records import RECONFIGURATION_TYPE, Record, native_system

_MAX_WRITERS = 6


def task_from_record(record: Record) -> Task | None:
    """The task in a record, or None if the record asks another kind of question."""
    if record["task_type"] != RECONFIGURATION_TYPE:
        return None
    listed = native_system(record["oracle"]["spec"])
    state, system = listed.state, listed.state.system
    for slot in listed.writers:
        if len(system.writes[slot]) > _MAX_WRITERS:
            raise InputError(f"{slot} has more than the limit of {_MAX_WRITERS} writers.")
    wanted = {slot: system.defaults[slot] for slot in sorted(listed.writers)}
    goal = Goal(dispose(listed.provider), wanted, tuple(sorted(state.active - state.cone(listed.provider))))
    start, rng = Forecast.start(system), random.Random(str(record["id"]))
    enough = sum(map(len, listed.writers.values()))
    plan = shortest_plan(start, goal, enough, flat=True)
    optimum, budget = (None, enough) if plan is None else (len(plan), len(plan) + rng.randint(0, 2))
    return make_task(rng, start, goal, budget, optimum, held_out=False)._replace(flat=True)
