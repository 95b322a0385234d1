"""The rows of a trial as columns, and their weights."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from agent_envs.core.errors import InputError
from agent_envs.evaluation.intervals import Codes, Floats

Mask = NDArray[np.bool_]

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_DURATION = re.compile(r"([0-9.e+]+) ?([wdhms]?)")


@dataclass(frozen=True)
class Component:
    """What was drawn for one component, row by row."""

    name: str
    levels: Sequence[str]
    #: Each row's place in `levels`, and the probability with which it was drawn.
    codes: Codes
    probabilities: Floats
    #: The levels' relative weights in the overall mean.
    target: Floats
    #: Each row's period, and for each period and level whether the level could be drawn.
    periods: Codes
    drawable: Mask

    @property
    def log_ratios(self) -> Floats:
        """log2(q / p) for each row. A period's target is spread over the levels that it had."""
        totals = self.drawable @ self.target
        return np.asarray(np.log2(self.target[self.codes] / totals[self.periods]) - np.log2(self.probabilities))

    def shared_periods(self, *levels: int) -> Mask:
        """The periods in which all these levels could be drawn."""
        return np.asarray(self.drawable[:, list(levels)].all(axis=1))

    def widest_periods(self, level: int) -> Mask:
        """The periods with the most rivals that this level ever had; of several such sets, the latest."""
        used = np.bincount(self.periods, minlength=len(self.drawable)) > 0 if len(self.drawable) > 1 else True
        sizes = self.drawable.sum(axis=1) * self.drawable[:, level] * used
        rivals = self.drawable[np.flatnonzero(sizes == sizes.max())[-1]]
        return np.asarray((self.drawable == rivals).all(axis=1) & self.drawable[:, level])


@dataclass(frozen=True)
class Sample:
    """Rows with their draws. Without `clusters` each row stands alone. `times` and `half_life` are seconds."""

    components: Sequence[Component]
    clusters: Codes | None = None
    times: Floats | None = None
    half_life: float | None = None

    @cached_property
    def weights(self) -> Floats:
        """Decay times the product of q / p, scaled so that the largest is 1."""
        logs = np.sum([component.log_ratios for component in self.components], axis=0)
        if self.half_life is not None and self.times is not None:
            logs -= (self.times.max() - self.times) / self.half_life
        return np.asarray(np.exp2(logs - logs.max()))


def read_half_life(value: object) -> float | None:
    """A number, or one with a unit (`90m`, `12h`, `7d`, `2w`) in seconds."""
    if value is None:
        return None
    found = _DURATION.fullmatch(str(value).strip().lower())
    try:
        seconds = float(found[1]) * _SECONDS[found[2] or "s"] if found else math.nan
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise InputError(f"A half-life is a positive number of seconds, or such as 90m, 12h, 7d or 2w, not {value!r}.")
    return seconds
