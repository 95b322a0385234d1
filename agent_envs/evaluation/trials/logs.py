"""The analysis of anyone's log of randomised assignments."""

import math
import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from agent_envs.core.errors import InputError
from agent_envs.core.text import excerpt
from agent_envs.evaluation.intervals import Codes, Floats
from agent_envs.evaluation.scores import natural_order
from agent_envs.evaluation.trials.effects import estimate_effects
from agent_envs.evaluation.trials.logfile import LogFile
from agent_envs.evaluation.trials.periods import MAX_PERIODS, find_periods, imbalance, levels_seen
from agent_envs.evaluation.trials.sample import Component, Sample, read_half_life

MAX_LEVELS = 1000

_LARGEST_OUTCOME = 1e100
_OTHER_UNITS = {"a spreadsheet's day numbers": (36_000, 55_000), "fractions of a second": (1e11, math.inf)}


def analyze_log(
    path: str | os.PathLike[str],
    outcome: str,
    components: Mapping[str, str],
    *,
    cluster: str | None = None,
    period: str | None = None,
    time: str | None = None,
    half_life: float | str | None = None,
    target: Mapping[str, Mapping[str, float]] | None = None,
    skip_missing: bool = False,
) -> dict[str, Any]:
    """The effects of each component on an outcome, from a CSV or JSON Lines file.

    Args:
        path: The file, with a row for each unit.
        outcome: The column of outcomes.
        components: For each column of levels, the column of the probability with which the level was drawn.
        cluster: A column whose equal values mark rows that are not independent, such as the task.
        period: A column of periods, each with a fixed set of levels. By default the probabilities show them.
        time: A column of seconds or ISO dates. By default the file is in order of time.
        half_life: The age at which a row counts half: seconds, or such as `"7d"`.
        target: For each component, its levels' relative weights in the overall mean. Each is 1 by default.
        skip_missing: Leave out rows with no outcome, and count them for each level.
    """
    names_a_unit = isinstance(half_life, str) and half_life.strip()[-1:].isalpha()
    half_life, target = read_half_life(half_life), target or {}
    if half_life is not None and time is None:
        raise InputError("A half-life needs a column of times (--time).")
    if not components or outcome in components or any(name == other for name, other in components.items()):
        raise InputError("Name a column of outcomes, and for each component two others: its level and its probability.")
    if unknown := target.keys() - components.keys():
        raise InputError(f"There is a target for {', '.join(unknown)}, which is not a component.")
    optional = [name for name in (cluster, period, time) if name is not None]
    log = LogFile(Path(path).expanduser(), [outcome, *components, *components.values(), *optional])

    outcomes = log.numbers(outcome)
    blank = np.isnan(outcomes)
    log.require(outcome, blank | (np.abs(outcomes) < _LARGEST_OUTCOME), "a number, or true or false")
    if not skip_missing:
        log.require(outcome, ~blank, "given in every row, unless --skip-missing leaves such rows out")
    times = None if time is None else log.times(time)
    if times is not None and names_a_unit:
        _require_seconds(times, time)
    order = np.arange(len(outcomes)) if times is None else np.argsort(times, kind="stable")
    periods = None if period is None else log.labels(period)[1]
    drawn = [_component(log, *names, target.get(names[0], {}), periods, order) for names in components.items()]
    clusters = None if cluster is None else log.groups(cluster)
    analysis = estimate_effects(Sample(drawn, clusters, times, half_life), outcomes)
    analysis["notes"] += [note for component in drawn for note in _doubts(component)]
    return {"outcome": outcome} | analysis


def _require_seconds(times: Floats, column: str | None) -> None:
    for kind, (low, high) in _OTHER_UNITS.items():
        if low < times.min() and times.max() < high:
            raise InputError(
                f"{column} looks like {kind}. Save it as ISO dates or seconds; "
                "if it does hold seconds, give the half-life as a plain number."
            )


def _component(
    log: LogFile, name: str, probability: str, target: Mapping[str, float], periods: Codes | None, order: Codes
) -> Component:
    probabilities = log.numbers(probability)
    log.require(probability, (probabilities > 0) & (probabilities <= 1), "a probability above 0 and at most 1")
    seen, codes = log.labels(name)
    if len(seen) > MAX_LEVELS:
        raise InputError(f"{name} has {len(seen):,} different values, and a component has at most {MAX_LEVELS:,}.")
    spellings: dict[str, str] = {}
    for code, level in enumerate(seen):
        first = spellings.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
        if first != level:
            log.require(name, codes != code, f"spelt {excerpt(first)!r} as earlier, or be named clearly apart from it")
    levels = sorted(seen, key=natural_order)
    codes = np.array([levels.index(level) for level in seen])[codes]
    for level, weight in target.items():
        if level not in levels:
            raise InputError(f"{name} has no level {level!r}. It has: {excerpt(', '.join(levels), 300)}")
        if not 0 < weight < math.inf:
            raise InputError(f"The target of {name} {level} must be above 0, not {weight!r}.")
    if periods is None:
        periods = _find_periods(name, codes, probabilities, order)
    elif periods.max() >= MAX_PERIODS:
        raise InputError(f"The log has {periods.max() + 1:,} periods, and the limit is {MAX_PERIODS:,}.")
    weights = np.array([target.get(level, 1.0) for level in levels])
    return Component(name, levels, codes, probabilities, weights, periods, levels_seen(periods, codes))


def _find_periods(name: str, codes: Codes, probabilities: Floats, order: Codes) -> Codes:
    in_order = find_periods(codes[order], probabilities[order])
    if in_order is None:
        raise InputError(
            f"The probabilities show that some levels of {name} could not be drawn throughout, and the order of the "
            "rows does not show when. Name a column of periods (--period) or of times (--time), or sort by time."
        )
    periods = np.empty_like(in_order)
    periods[order] = in_order
    return periods


def _doubts(component: Component) -> list[str]:
    scarce = np.flatnonzero(imbalance(component.periods, component.codes, component.probabilities) < 0)
    if not len(scarce):
        return []
    levels = excerpt(", ".join(component.levels[code] for code in scarce.tolist()), 200)
    return [
        f"Some levels of {component.name} have far fewer rows than their probabilities imply: {levels}. "
        "If they joined or left, name a column of periods (--period)."
    ]
