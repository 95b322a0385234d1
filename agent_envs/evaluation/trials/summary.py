"""A stored trial's arms, periods and effects, as JSON-ready values."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from agent_envs.evaluation.episode import ERRORS
from agent_envs.evaluation.store import Store
from agent_envs.evaluation.trials.effects import Json, estimate_effects
from agent_envs.evaluation.trials.ledger import Assignment, stored_assignments
from agent_envs.evaluation.trials.sample import Component, Sample
from agent_envs.evaluation.trials.signals import SIGNALS


class _Row(NamedTuple):
    assignment: Assignment
    failed: bool
    cluster: int
    time: float
    signals: Mapping[str, float]


def summarise_trial(store: Store) -> Json:
    """What a report holds under `trial`."""
    rows, assignments = _rows(store)
    trial = store.details["trial"]
    drawn = Counter(assignment.period for assignment in assignments)
    return {
        "description": trial["description"],
        "half_life": trial["half_life"],
        "arms": _arms(trial, assignments, rows),
        "periods": [period | {"drawn": drawn[index]} for index, period in enumerate(trial["periods"])],
        "signals": _signals(trial, rows) if rows else {},
    }


def _rows(store: Store) -> tuple[list[_Row], list[Assignment]]:
    clusters: dict[tuple[str, str], int] = {}
    found = {}
    for episode in store.episodes(transcripts=False):
        cluster = clusters.setdefault((episode.env_id, episode.tags.get("cluster", episode.task_id)), len(clusters))
        signals = episode.notes.get("signals", {})
        found[episode.env_id, episode.number] = episode.finish_reason in ERRORS, cluster, episode.started_at, signals
    assignments = stored_assignments(store)  # Read second, so that it covers the episodes of a trial that is running.
    return [_Row(assignments[key], *rest) for key, rest in found.items() if key in assignments], [*assignments.values()]


def _arms(trial: Json, assignments: Sequence[Assignment], rows: Sequence[_Row]) -> list[Json]:
    drawn = Counter(arm for assignment in assignments for arm in assignment.levels.items())
    ended = Counter((*arm, row.failed) for row in rows for arm in row.assignment.levels.items())
    return [
        {
            "component": component,
            "level": level,
            **arm,
            "probability": trial["periods"][-1]["probabilities"][component].get(level, 0.0),
            "drawn": drawn[component, level],
            "finished": (finished := ended[component, level, False]),
            "errors": (errors := ended[component, level, True]),
            "unplayed": drawn[component, level] - finished - errors,
        }
        for component, arms in trial["arms"].items()
        for level, arm in arms.items()
    ]


def _signals(trial: Json, rows: Sequence[_Row]) -> Json:
    components = [_component(name, arms, trial["periods"], rows) for name, arms in trial["arms"].items()]
    clusters, times = np.array([row.cluster for row in rows]), np.array([row.time for row in rows])
    sample = Sample(components, clusters, times, trial["half_life"])
    outcomes = {name: np.array([row.signals.get(name, math.nan) for row in rows]) for name in SIGNALS}
    if not (np.abs(outcomes["score"] - outcomes["confirmed_success"]) > 0).any():
        del outcomes["score"]
    return {
        name: SIGNALS[name]._asdict() | estimate_effects(sample, values)
        for name, values in outcomes.items()
        if not np.isnan(values).all()
    }


def _component(name: str, arms: Mapping[str, Any], periods: Sequence[Json], rows: Sequence[_Row]) -> Component:
    codes = {level: code for code, level in enumerate(arms)}
    return Component(
        name,
        list(arms),
        np.array([codes[row.assignment.levels[name]] for row in rows]),
        np.array([row.assignment.probabilities[name] for row in rows]),
        np.array([arm["target"] for arm in arms.values()], float),
        np.array([row.assignment.period for row in rows]),
        np.array([[level in period["probabilities"][name] for level in arms] for period in periods]),
    )
