"""Self-normalised weighted means of groups of rows, and clustered intervals for any sum of them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from agent_envs.evaluation.intervals import Codes, Floats, t_quantile, wilson

#: The index that stands for all the rows together.
OVERALL = -1

_BLOCK_CELLS = 2**21


class Result(NamedTuple):
    """An estimate. What the rows cannot support is None."""

    value: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None


class Groups:
    """Rows divided into `count` groups by `codes`. Each array has an item for each group, and last one for all rows."""

    def __init__(self, outcomes: Floats, weights: Floats, clusters: Codes | None, codes: Codes, count: int) -> None:
        def sums(values: Floats) -> Floats:
            return np.append(np.bincount(codes, values, count), values.sum())

        self.n = sums(np.ones(len(codes))).astype(int)
        self._totals = sums(weights)
        divisors = np.where(self._totals > 0, self._totals, 1)
        self.means = sums(weights * outcomes) / divisors
        own_shares, shares = weights / divisors[codes], weights / divisors[OVERALL]
        squares = np.append(np.bincount(codes, own_shares**2, count), shares @ shares)
        self.ess = np.divide(1, squares, out=np.zeros(count + 1), where=squares > 0)

        one_outcome = np.zeros(count)
        one_outcome[codes] = outcomes
        varies = np.bincount(codes, outcomes != one_outcome[codes], count)
        self._constant = np.append(varies == 0, bool((outcomes == outcomes[:1]).all())) & (self.n > 0)
        self._is_rate = bool(((outcomes >= 0) & (outcomes <= 1)).all())

        on_own = own_shares * (outcomes - self.means[codes])
        on_overall = shares * (outcomes - self.means[OVERALL])
        if clusters is None:
            self.clusters, self._products = self.n, _row_products(on_own, on_overall, codes, count)
        else:
            self.clusters, self._products = _cluster_products(on_own, on_overall, codes, count, clusters)

    def mean(self, group: int) -> Result:
        return self.combine({group: 1})

    def combine(self, terms: Mapping[int, float]) -> Result:
        """The sum of these groups' means, each times its coefficient."""
        groups, coefficients = list(terms), np.array(list(terms.values()), float)
        if not self._totals[groups].all():
            return Result()
        value = float(coefficients @ self.means[groups])
        if self.clusters[groups].min() < 2:
            return Result(value)
        clusters = int(self.clusters[OVERALL])
        variance = coefficients @ self._products[np.ix_(groups, groups)] @ coefficients
        se = math.sqrt(max(variance, 0) * clusters / (clusters - 1))
        below = above = t_quantile(clusters - 1) * se
        if self._constant[groups].any():
            if not self._is_rate:
                return Result(value, se)
            unseen_below, unseen_above = self._unseen_spread(terms)
            below, above = math.hypot(below, unseen_below), math.hypot(above, unseen_above)
        if below + above <= 1e-12 * np.abs(self.means[groups]).max():
            return Result(value, se)
        return Result(value, se, value - below, value + above)

    def _unseen_spread(self, terms: Mapping[int, float]) -> tuple[float, float]:
        """Equal outcomes add nothing to the standard error, yet prove no certainty.

        Their Wilson intervals are added in quadrature, as in Newcombe's interval for a difference of rates.
        """
        coefficients = np.zeros(len(self.n))
        coefficients[list(terms)] = list(terms.values())
        if len(terms) > 1:  # The overall mean is itself a sum of the groups' means.
            coefficients += coefficients[OVERALL] * self._totals / self._totals[OVERALL]
            coefficients[OVERALL] = 0
        reaches = [
            sorted(
                coefficients[group] * (np.array(wilson(self.means[group], self.clusters[group])) - self.means[group])
            )
            for group in np.flatnonzero(self._constant & (coefficients != 0))
        ]
        return math.hypot(*(low for low, _ in reaches)), math.hypot(*(high for _, high in reaches))


def _row_products(on_own: Floats, on_overall: Floats, codes: Codes, count: int) -> Floats:
    """Summed products of the rows' influences on each pair of means. No row is in two groups."""
    products: Floats = np.diag(np.append(np.bincount(codes, on_own**2, count), on_overall @ on_overall)).astype(float)
    products[OVERALL, :count] = products[:count, OVERALL] = np.bincount(codes, on_own * on_overall, count)
    return products


def _cluster_products(
    on_own: Floats, on_overall: Floats, codes: Codes, count: int, clusters: Codes
) -> tuple[Codes, Floats]:
    """How many clusters each group has, and the summed products of the clusters' influences."""
    cells, cell_of_row = np.unique(clusters.astype(np.int64) * count + codes, return_inverse=True)
    cell_groups = cells % count
    cell_clusters = np.cumsum(np.diff(cells // count, prepend=-1) > 0) - 1
    cell_influences = np.bincount(cell_of_row, on_own)
    overall = np.bincount(cell_clusters[cell_of_row], on_overall)
    products = np.zeros((count + 1, count + 1))
    step = _BLOCK_CELLS // (count + 1)
    for start in range(0, len(overall), step):  # The whole table of clusters by groups may not fit in memory.
        block = np.zeros((min(step, len(overall) - start), count + 1))
        part = slice(*np.searchsorted(cell_clusters, [start, start + step]))
        block[cell_clusters[part] - start, cell_groups[part]] = cell_influences[part]
        block[:, OVERALL] = overall[start : start + step]
        products += block.T @ block
    return np.append(np.bincount(cell_groups, minlength=count), len(overall)), products
