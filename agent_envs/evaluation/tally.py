"""Running totals of a run, for progress and budgets."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from agent_envs.evaluation.episode import ERRORS, Episode


@dataclass
class Tally:
    """One environment's totals. Tokens include those of attempts that failed."""

    attempts: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    finish_reasons: Counter[str] = field(default_factory=Counter)
    _strata: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(lambda: [0.0, 0]))

    def spend(self, episode: Episode) -> None:
        self.attempts += episode.finish_reason not in ERRORS or episode.input_tokens > 0
        self.input_tokens += episode.input_tokens
        self.output_tokens += episode.output_tokens

    def finish(self, episode: Episode) -> None:
        self.finish_reasons[episode.finish_reason] += 1
        if episode.score is not None and episode.stratum is not None:
            totals = self._strata[episode.stratum]
            totals[0] += episode.score
            totals[1] += 1

    @property
    def score(self) -> float | None:
        return fmean(total / count for total, count in self._strata.values()) if self._strata else None
