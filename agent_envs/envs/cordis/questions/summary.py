"""The paper's tables: each metric by setting, family and size, with intervals that resample whole systems."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from agent_envs.core.options import one_of, positive

METRICS = ("jaccard", "per_observable_accuracy", "executed_success", "exact_match", "parse_rate")


class Estimate(NamedTuple):
    """A mean and its 95% percentile bootstrap interval, which is NaN where there is only one system."""

    mean: float
    low: float
    high: float
    questions: int
    systems: int


def summarize(
    episodes: Iterable[Mapping[str, Any]],
    by: Sequence[str] = ("setting", "family", "size"),
    *,
    resamples: int = 2000,
    seed: int = 0,
) -> dict[tuple[str, ...], dict[str, Estimate]]:
    """The metrics of each group of episodes, from their last `info`. `by` names the tags that make a group.

    Per-observable accuracy is pooled over observables, as in the paper; the rest are means over questions.
    """
    positive("resamples", resamples)
    groups = defaultdict(list)
    for info in episodes:
        tags = info["tags"]
        groups[tuple(tags[one_of("An item of by", name, tags)] for name in by)].append(info)
    return {
        group: {
            metric: _estimate(measured, metric, resamples, seed)
            for metric in METRICS
            if (measured := [info for info in groups[group] if metric in info["metrics"]])
        }
        for group in sorted(groups, key=lambda group: [value.zfill(9) if value.isdigit() else value for value in group])
    }


def _estimate(episodes: Sequence[Mapping[str, Any]], metric: str, resamples: int, seed: int) -> Estimate:
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for info in episodes:
        weight = info["metrics"]["observables"] if metric == "per_observable_accuracy" else 1.0
        total = totals[info["tags"]["cluster"]]
        total[0] += weight * info["metrics"][metric]
        total[1] += weight
    sums, weights = np.array([totals[system] for system in sorted(totals)]).T
    low = high = float("nan")
    if len(sums) > 1:
        rng = np.random.default_rng(seed)
        draws = (rng.integers(len(sums), size=len(sums)) for _ in range(resamples))
        low, high = np.percentile([sums[drawn].sum() / weights[drawn].sum() for drawn in draws], [2.5, 97.5])
    return Estimate(float(sums.sum() / weights.sum()), float(low), float(high), len(episodes), len(sums))
