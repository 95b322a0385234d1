"""Finds, from a log's probabilities, the periods in which each level could be drawn."""

import numpy as np

from agent_envs.evaluation.intervals import Codes, Floats
from agent_envs.evaluation.trials.sample import Mask

MAX_PERIODS = 10_000

_ROUNDING = 0.02  # Logs hold 0.33 for a third.
_DRAWS_THAT_PROVE_ABSENCE = 10  # By chance, a level that is due this often stays away once in 20,000 periods.
_RELATIVE_ROUNDING = 0.05  # And 0.13 for an eighth.
_STANDARD_ERRORS = 5
_ROWS_PER_FIXED_PROBABILITY = 20


def levels_seen(periods: Codes, codes: Codes) -> Mask:
    """For each period and level, whether the level occurs."""
    seen = np.zeros((periods.max() + 1, codes.max() + 1), bool)
    seen[periods, codes] = True
    return seen


def find_periods(codes: Codes, probabilities: Floats) -> Codes | None:
    """Each row's period. None if levels joined or left, but the order of the rows does not show when."""
    one_period = np.zeros(len(codes), np.int64)
    least = np.ones(codes.max() + 1)
    np.minimum.at(least, codes, probabilities)
    if (probabilities == least[codes]).all() and least.sum() <= 1 + _ROUNDING:
        return one_period
    stretches = _stretches(codes, probabilities, least)
    if stretches is not None and not imbalance(stretches, codes, probabilities).any():
        return stretches
    signs = imbalance(one_period, codes, probabilities)
    some_were_away = set(signs.tolist()) == {-1, 0}  # Any other imbalance says only that the probabilities are off.
    if some_were_away and _are_fixed(codes, probabilities):
        return None
    return one_period


def imbalance(periods: Codes, codes: Codes, probabilities: Floats) -> Codes:
    """For each level, -1 if it was drawn clearly less often than its probabilities imply, 1 if more often, else 0.

    A row stands for 1 / p draws, so a level's rows should stand for all the rows of its periods, in any order.
    """
    due = np.bincount(periods) @ levels_seen(periods, codes)
    draws = 1 / np.maximum(probabilities, 1e-100)
    found = np.bincount(codes, draws)
    variance = np.bincount(codes, draws * (draws - 1)) * np.maximum(due / found, 1)
    clear = np.abs(found - due) > np.maximum(_STANDARD_ERRORS * np.sqrt(variance), _RELATIVE_ROUNDING * due)
    return np.asarray(np.sign(found - due) * clear, np.int64)


def _are_fixed(codes: Codes, probabilities: Floats) -> bool:
    """An adaptive design's probabilities can fall so low that a level seems to be away although it is not."""
    return len(np.unique(codes + probabilities / 2)) * _ROWS_PER_FIXED_PROBABILITY <= len(codes)


def _stretches(codes: Codes, probabilities: Floats, least: Floats) -> Codes | None:
    """Stretches of fixed probabilities, if one of them proves that a level could not be drawn.

    The proof is a long stretch without the level, in which the probabilities of the others add up to 1.
    """
    starts, totals = [0], [0.0]
    current: dict[int, float] = {}
    for row, (code, probability) in enumerate(zip(codes.tolist(), probabilities.tolist(), strict=True)):
        if current.get(code) != probability:
            if code in current or totals[-1] + probability > 1 + _ROUNDING:
                if len(starts) == MAX_PERIODS:  # Probabilities that change from row to row.
                    return None
                starts.append(row)
                totals.append(0.0)
                current = {}
            current[code] = probability
            totals[-1] += probability
    lengths = np.diff(starts, append=len(codes))
    periods = np.repeat(np.arange(len(starts)), lengths)
    overdue = ~levels_seen(periods, codes) & (np.outer(lengths, least) >= _DRAWS_THAT_PROVE_ABSENCE)
    return periods if overdue[np.array(totals) >= 1 - _ROUNDING].any() else None
