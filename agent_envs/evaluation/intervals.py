"""95% intervals that treat episodes of the same task, or cluster, as one observation."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Z = NormalDist().inv_cdf(0.975)

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]


class Estimate(NamedTuple):
    """A mean. With fewer than two clusters there is no standard error, and no interval that says anything."""

    mean: float
    se: float | None
    ci: tuple[float, float] | None


@lru_cache(maxsize=1024)
def t_quantile(degrees: int) -> float:
    """The 97.5% point of Student's t. It is written out so that the core does not need SciPy."""
    if degrees > 1000:  # Abramowitz and Stegun 26.7.5, exact to double precision this far out.
        terms = (
            (Z**3 + Z) / 4,
            (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
            (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
            (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
        )
        return Z + sum(term / degrees**power for power, term in enumerate(terms, 1))
    low, high = 0.0, math.pi / 2
    for _ in range(55):
        middle = (low + high) / 2
        low, high = (middle, high) if _central_probability(middle, degrees) < 0.95 else (low, middle)
    return math.sqrt(degrees) * math.tan(low)


def _central_probability(angle: float, degrees: int) -> float:
    """P(|T| < sqrt(degrees) tan(angle)), by Abramowitz and Stegun 26.7.3 and 26.7.4."""
    sine, cosine, odd = math.sin(angle), math.cos(angle), degrees % 2
    steps = np.arange(1 + odd, degrees - 1, 2)
    series = 1 + float(np.cumprod(steps / (steps + 1) * cosine**2).sum()) if degrees > 1 else 0.0
    return 2 / math.pi * (angle + sine * cosine * series) if odd else sine * series


def wilson(rate: float, n: float) -> tuple[float, float]:
    """Wilson's interval for a rate seen in `n` trials."""
    centre, spread = rate + Z**2 / (2 * n), Z * math.sqrt(max(rate * (1 - rate), 0) / n + Z**2 / (4 * n**2))
    low, high = ((centre + sign * spread) / (1 + Z**2 / n) for sign in (-1, 1))
    return (0.0 if rate <= 0 else low), (1.0 if rate >= 1 else high)


def clustered_se(influence: Floats, clusters: Codes, count: int) -> float:
    """The standard error from each row's influence on an estimate. `clusters` holds codes below `count`."""
    return math.sqrt(count / (count - 1) * float(np.square(np.bincount(clusters, influence)).sum()))


def estimate_mean(
    values: Floats, clusters: Codes, strata: Codes | None = None, bounds: tuple[float, float] | None = None
) -> Estimate:
    """The mean of the strata's means. `bounds` are the limits of a value, where it has any."""
    groups = np.zeros(len(values), int) if strata is None else np.unique(strata, return_inverse=True)[1]
    sizes = np.bincount(groups)
    means = np.bincount(groups, values) / sizes
    mean = float(means.mean())
    codes = np.unique(clusters, return_inverse=True)[1]
    count = int(codes.max()) + 1
    se = clustered_se((values - means[groups]) / (sizes[groups] * len(sizes)), codes, count) if count > 1 else None
    if bounds is None:
        spread = se and t_quantile(count - 1) * se
        return Estimate(mean, se, (mean - spread, mean + spread) if spread else None)
    least, most = bounds
    independent_coin_flips = count == len(values) and len(sizes) == 1 and bool(np.isin(values, bounds).all())
    if se is None or se < 1e-12 or independent_coin_flips:
        # Equal outcomes are no proof of certainty, and no bounded value varies more than a coin does.
        low, high = wilson((mean - least) / (most - least), count)
        return Estimate(mean, se, (least + low * (most - least), least + high * (most - least)))
    spread = t_quantile(count - 1) * se
    return Estimate(mean, se, (max(mean - spread, least), min(mean + spread, most)))
