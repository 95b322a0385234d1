"""Effects, contrasts and interactions of one outcome, each over the periods that its levels share."""

import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

from agent_envs.evaluation.intervals import Floats
from agent_envs.evaluation.trials.groups import OVERALL, Groups, Result
from agent_envs.evaluation.trials.sample import Component, Mask, Sample

Json = dict[str, Any]

MAX_CONTRASTS = 5000
MAX_INTERACTIONS = 100


def estimate_effects(sample: Sample, outcomes: Floats) -> Json:
    """The `overall` mean, `effects`, `contrasts` and `interactions`. A NaN outcome is counted as missing."""
    analysis = _Analysis(sample, outcomes)
    everything = analysis.groups()
    return {
        "half_life": sample.half_life,
        "overall": _size(everything, OVERALL) | _estimate("mean", everything.mean(OVERALL)),
        "effects": [row for component in sample.components for row in analysis.effects(component)],
        "contrasts": [row for component in sample.components for row in analysis.contrasts(component)],
        "interactions": [row for pair in combinations(sample.components, 2) for row in analysis.interactions(*pair)],
        "notes": analysis.notes,
    }


class _Analysis:
    def __init__(self, sample: Sample, outcomes: Floats) -> None:
        self._sample, self._outcomes = sample, outcomes
        self._known = ~np.isnan(outcomes)
        self._groups: dict[object, Groups] = {}
        self.notes: list[str] = []

    def groups(self, *factors: tuple[Component, Mask]) -> Groups:
        """The rows of the given periods of each component, grouped by the combination of their levels."""
        key = tuple((component.name, periods.tobytes()) for component, periods in factors)
        if key not in self._groups:
            rows, codes, count = self._known, np.zeros(len(self._known), np.int64), 1
            for component, periods in factors:
                rows = rows & periods[component.periods]
                codes, count = codes * len(component.levels) + component.codes, count * len(component.levels)
            clusters = None if self._sample.clusters is None else self._sample.clusters[rows]
            self._groups[key] = Groups(self._outcomes[rows], self._sample.weights[rows], clusters, codes[rows], count)
        return self._groups[key]

    def effects(self, component: Component) -> Iterator[Json]:
        if not component.drawable.all():
            self.notes.append(
                f"Levels of {component.name} joined or left. Levels are compared only over periods that they share."
            )
        missing = np.bincount(component.codes[~self._known], minlength=len(component.levels))
        for code, level in enumerate(component.levels):
            groups = self.groups((component, component.widest_periods(code)))
            mean = groups.mean(code)
            yield {
                "component": component.name,
                "level": level,
                **_size(groups, code),
                "mean": mean.value,
                "mean_se": mean.se,
                "mean_ci_low": mean.low,
                "mean_ci_high": mean.high,
                "baseline": groups.mean(OVERALL).value,
                **_estimate("effect", groups.combine({code: 1, OVERALL: -1})),
                "rows": int(groups.n[OVERALL]),
                "missing": int(missing[code]),
            }

    def contrasts(self, component: Component) -> Iterator[Json]:
        if _pair_count(component) > MAX_CONTRASTS:
            self.notes.append(f"{component.name} has too many levels to list contrasts.")
            return
        for versus, level in _pairs(component):
            groups = self.groups((component, component.shared_periods(level, versus)))
            yield {
                **_names(component, level, versus),
                "n": int(groups.n[level]),
                "versus_n": int(groups.n[versus]),
                "rows": int(groups.n[OVERALL]),
                **_estimate("effect", groups.combine({level: 1, versus: -1})),
            }

    def interactions(self, first: Component, second: Component) -> Iterator[Json]:
        """How much a contrast of the first component changes between two levels of the second."""
        if _pair_count(first) * _pair_count(second) > MAX_INTERACTIONS:
            self.notes.append(f"{first.name} and {second.name} have too many levels to list interactions.")
            return
        for (versus, level), (other_versus, other_level) in product(_pairs(first), _pairs(second)):
            groups = self.groups(
                (first, first.shared_periods(level, versus)),
                (second, second.shared_periods(other_level, other_versus)),
            )
            cells = [a * len(second.levels) + b for a in (level, versus) for b in (other_level, other_versus)]
            yield {
                **_names(first, level, versus),
                **_names(second, other_level, other_versus, "other_"),
                "n": int(groups.n[cells].sum()),
                "rows": int(groups.n[OVERALL]),
                **_estimate("effect", groups.combine(dict(zip(cells, (1, -1, -1, 1), strict=True)))),
            }


def _pairs(component: Component) -> Iterator[tuple[int, int]]:
    return combinations(range(len(component.levels)), 2)


def _pair_count(component: Component) -> int:
    return math.comb(len(component.levels), 2)


def _names(component: Component, level: int, versus: int, prefix: str = "") -> Json:
    names = {"component": component.name, "level": component.levels[level], "versus": component.levels[versus]}
    return {prefix + key: name for key, name in names.items()}


def _size(groups: Groups, group: int) -> Json:
    return {"n": int(groups.n[group]), "ess": float(groups.ess[group]), "clusters": int(groups.clusters[group])}


def _estimate(name: str, result: Result) -> Json:
    return {name: result.value, "se": result.se, "ci_low": result.low, "ci_high": result.high}
