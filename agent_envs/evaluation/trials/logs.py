"""The analysis of anyone's log of randomised assignments."""

import math
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from agent_envs.core.errors import InputError
from agent_envs.core.text import excerpt
from agent_envs.evaluation.intervals import Codes, Floats
from agent_envs.evaluation.trials.effects import estimate_effects
from agent_envs.evaluation.trials.logfile import LogFile
from agent_envs.evaluation.trials.sample import Component, Mask, Sample, read_half_life

MAX_LEVELS = 1000
MAX_PERIODS = 10_000

_LARGEST_OUTCOME = 1e100
_OTHER_UNITS = {"a spreadsheet's day numbers": (36_000, 55_000), "fractions of a second": (1e11, math.inf)}
_ROUNDING = 0.02  # Logs hold 0.33 for a third.
_DRAWS_THAT_PROVE_ABSENCE = 10  # By chance, a level that is due this often stays away once in 20,000 periods.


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
    return {"outcome": outcome} | estimate_effects(Sample(drawn, clusters, times, half_life), outcomes)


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
    levels = sorted(seen, key=_natural_order)
    codes = np.array([levels.index(level) for level in seen])[codes]
    for level, weight in target.items():
        if level not in levels:
            raise InputError(f"{name} has no level {level!r}. It has: {excerpt(', '.join(levels), 300)}")
        if not 0 < weight < math.inf:
            raise InputError(f"The target of {name} {level} must be above 0, not {weight!r}.")
    if periods is None:
        periods = np.empty(len(codes), np.int64)
        periods[order] = _find_periods(codes[order], probabilities[order])
    elif periods.max() >= MAX_PERIODS:
        raise InputError(f"The log has {periods.max() + 1:,} periods, and the limit is {MAX_PERIODS:,}.")
    weights = np.array([target.get(level, 1.0) for level in levels])
    return Component(name, levels, codes, probabilities, weights, periods, _seen(periods, codes))


def _natural_order(level: str) -> list[tuple[int, str]]:
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(re.split(r"([0-9]+)", level))]


def _seen(periods: Codes, codes: Codes) -> Mask:
    seen = np.zeros((periods.max() + 1, codes.max() + 1), bool)
    seen[periods, codes] = True
    return seen


def _find_periods(codes: Codes, probabilities: Floats) -> Codes:
    """Stretches of fixed probabilities, if one of them proves that a level could not be drawn; else one period.

    The proof is a long stretch without the level, in which the probabilities of the others add up to 1.
    """
    one_period = np.zeros(len(codes), np.int64)
    least = np.ones(codes.max() + 1)
    np.minimum.at(least, codes, probabilities)
    if (probabilities == least[codes]).all() and least.sum() <= 1 + _ROUNDING:
        return one_period
    starts, totals = [0], [0.0]
    current: dict[int, float] = {}
    for row, (code, probability) in enumerate(zip(codes.tolist(), probabilities.tolist(), strict=True)):
        if current.get(code) != probability:
            if code in current or totals[-1] + probability > 1 + _ROUNDING:
                if len(starts) == MAX_PERIODS:  # An adaptive design, whose probabilities change from row to row.
                    return one_period
                starts.append(row)
                totals.append(0.0)
                current = {}
            current[code] = probability
            totals[-1] += probability
    lengths = np.diff(starts, append=len(codes))
    periods = np.repeat(np.arange(len(starts)), lengths)
    overdue = ~_seen(periods, codes) & (np.outer(lengths, least) >= _DRAWS_THAT_PROVE_ABSENCE)
    return periods if overdue[np.array(totals) >= 1 - _ROUNDING].any() else one_period
