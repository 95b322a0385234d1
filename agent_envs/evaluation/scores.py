"""One environment's scores, and the paired difference between two runs of it."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent_envs.evaluation.budget import Prices
from agent_envs.evaluation.columns import LEFT_OUT, Columns
from agent_envs.evaluation.episode import ERRORS
from agent_envs.evaluation.intervals import Estimate, estimate_mean

Rows = NDArray[Any]

_CURVE_POINTS = 24
_UNIT = (0.0, 1.0)


def summarise(columns: Columns, prices: Prices | None) -> dict[str, Any]:
    """Everything that a report says about the episodes of one environment."""
    rows, reasons = columns.rows, columns.finish_reasons
    outcomes = {"solved": columns.solved, "wrong": reasons["complete"] - columns.solved} | dict(reasons.most_common())
    counted = _counted(rows)
    spending = {"rounds": counted["rounds"], "tokens": counted["input_tokens"] + counted["output_tokens"]}
    if prices:
        spending["cost"] = prices.cost(counted["input_tokens"].astype(float), counted["output_tokens"].astype(float))
    return {
        "episodes": reasons.total(),
        "scored": len(rows),
        **_score(rows),
        "success_rate": float(counted["success"].mean()) if len(rows) else None,
        "finish_reasons": dict(reasons.most_common()),
        "outcomes": {name: count for name, count in outcomes.items() if count and name != "complete"},
        "errors": sum(reasons[reason] for reason in ERRORS),
        "error_messages": dict(columns.errors.most_common()),
        "cut_replies": columns.cut_replies,
        "policy_seconds": columns.policy_seconds,
        "env_seconds": columns.env_seconds,
        "metrics": {name: _metric(columns, name) for name in columns.metrics},
        "by_tag": {
            name: {
                label: {"episodes": len(groups[label]), **_score(rows[np.asarray(groups[label])])}
                for label in sorted(groups, key=natural_order)
            }
            for name, groups in columns.tags.items()
        },
        **_repeated_success(counted),
        "per_episode": {name: float(spent.mean()) for name, spent in spending.items() if spent.any()},
        "score_within": {name: _score_within(counted, spent) for name, spent in spending.items() if spent.any()},
    }


def paired_difference(first: Columns, second: Columns) -> dict[str, Any] | None:
    """The second run's score less the first's, over the tasks that both scored; None if they share none."""
    before, after = _task_means(_counted(first.rows)), _task_means(_counted(second.rows))
    _, left, right = np.intersect1d(before["task"], after["task"], return_indices=True)
    if not len(left):
        return None
    before, after = before[left], after[right]
    change = estimate_mean(after["score"] - before["score"], before["cluster"], before["stratum"], (-1.0, 1.0))
    scores = [_score(rows)["score"] for rows in (before, after)]
    return {"tasks": len(left), "scores": scores, "difference": change.mean, **_spread(change)}


def _counted(rows: Rows) -> Rows:
    """The rows that make up the score. A group of nothing but left-out episodes is scored on its own."""
    counts = rows["stratum"] != LEFT_OUT
    return rows[counts] if counts.any() and not counts.all() else rows


def _spread(estimate: Estimate) -> dict[str, Any]:
    return {"se": estimate.se, "ci": estimate.ci and list(estimate.ci)}


def _score(rows: Rows) -> dict[str, Any]:
    if not len(rows):
        return {"score": None, "se": None, "ci": None}
    rows = _counted(rows)
    estimate = estimate_mean(rows["score"], rows["cluster"], rows["stratum"], _UNIT)
    return {"score": estimate.mean, **_spread(estimate)}


def _metric(columns: Columns, name: str) -> dict[str, Any]:
    """The mean over episodes. A metric such as `per_step_accuracy` is pooled if the same episodes count `steps`."""
    at, values = map(np.asarray, columns.metrics[name])
    is_rate = values.min() >= 0 and values.max() <= 1
    unit = re.match(r"per_([a-z]+)_", name)
    counted_at, counts = map(np.asarray, columns.metrics.get(f"{unit[1]}s" if unit else "", ((), ())))
    if np.array_equal(at, counted_at) and counts.sum() > 0:
        pooled = np.average(values, weights=counts)
        values = pooled + counts * (values - pooled) / counts.mean()  # The same mean, and each episode's influence.
    estimate = estimate_mean(values, columns.rows["cluster"][at], bounds=_UNIT if is_rate else None)
    return {"episodes": len(values), "mean": estimate.mean, **_spread(estimate)}


def _task_means(rows: Rows) -> Rows:
    _, first, task = np.unique(rows["task"], return_index=True, return_inverse=True)
    tasks = rows[first]
    tasks["score"] = np.bincount(task, rows["score"]) / np.bincount(task)
    return tasks


def _repeated_success(rows: Rows) -> dict[str, dict[str, float]]:
    """The chance that any (pass@k) and that all (pass^k) of k tries succeed, over tasks that have k tries."""
    task = np.unique(rows["task"], return_inverse=True)[1]
    tries, wins = np.bincount(task), np.bincount(task, rows["success"]).astype(int)
    most = int(tries.max(initial=0))
    any_of: dict[str, float] = {}
    all_of: dict[str, float] = {}
    if most > 1:
        kinds, tasks = np.unique(np.stack([tries, wins], 1), axis=0, return_counts=True)
        for k in range(1, most + 1):
            enough = kinds[:, 0] >= k
            chances = [
                (1 - math.comb(n - won, k) / math.comb(n, k), math.comb(won, k) / math.comb(n, k))
                for n, won in kinds[enough].tolist()
            ]
            any_of[str(k)], all_of[str(k)] = np.average(chances, axis=0, weights=tasks[enough]).tolist()
    return {"pass@k": any_of, "pass^k": all_of}


def _score_within(rows: Rows, spent: NDArray[Any]) -> list[list[float]]:
    """[limit, score] pairs: the score if each episode that spent more than the limit counted as 0."""
    stratum = np.unique(rows["stratum"], return_inverse=True)[1]
    sizes = np.bincount(stratum)
    shares = rows["score"] / (sizes[stratum] * len(sizes))
    limits = np.unique(np.quantile(spent, np.linspace(0, 1, _CURVE_POINTS), method="lower"))
    return [[float(limit), float(shares[spent <= limit].sum())] for limit in limits]


def natural_order(label: str) -> list[str]:
    """A sort key that puts 9 before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", label)]
