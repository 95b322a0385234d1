"""An environment's episodes as compact columns, so that scoring a long run takes little memory."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

from agent_envs.evaluation.episode import ERRORS, Episode

#: The `stratum` of an episode that stays out of the environment's score.
LEFT_OUT = -1

_ROW = np.dtype(
    [
        ("task", "i8"),
        ("cluster", "i8"),
        ("stratum", "i8"),
        ("score", "f8"),
        ("success", "?"),
        ("rounds", "u4"),
        ("input_tokens", "u4"),
        ("output_tokens", "u4"),
    ]
)
_ERRORS_SHOWN = 5


class Columns:
    """`rows` holds the scored episodes. Names are hashed, which is enough to group and pair them in one process."""

    def __init__(self, episodes: Iterable[Episode]) -> None:
        self.finish_reasons: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.solved = self.cut_replies = 0
        self.policy_seconds = self.env_seconds = 0.0
        #: The numbers of the rows that have each metric, and its values.
        self.metrics: defaultdict[str, tuple[array[int], array[float]]] = defaultdict(lambda: (array("I"), array("d")))
        #: The numbers of the rows that have each value of each tag.
        self.tags: defaultdict[str, defaultdict[str, array[int]]] = defaultdict(
            lambda: defaultdict(partial(array, "I"))
        )
        scored = (episode for episode in map(self._count, episodes) if episode.score is not None)
        self.rows = np.fromiter((self._row(number, episode) for number, episode in enumerate(scored)), _ROW)

    def _count(self, episode: Episode) -> Episode:
        self.finish_reasons[episode.finish_reason] += 1
        self.solved += episode.success and episode.finish_reason == "complete"
        self.cut_replies += episode.cut_replies
        self.policy_seconds += episode.policy_seconds
        self.env_seconds += episode.env_seconds
        if episode.finish_reason in ERRORS and (episode.error in self.errors or len(self.errors) < _ERRORS_SHOWN):
            self.errors[episode.error] += 1
        return episode

    def _row(self, number: int, episode: Episode) -> tuple[object, ...]:
        for name, value in episode.metrics.items():
            if math.isfinite(value):
                self.metrics[name][0].append(number)
                self.metrics[name][1].append(value)
        for name, label in episode.tags.items():
            if name != "cluster":
                self.tags[name][label].append(number)
        return (
            hash(episode.task_id),
            hash(episode.tags.get("cluster", episode.task_id)),
            LEFT_OUT if episode.stratum is None else hash(episode.stratum),  # No hash is ever -1.
            episode.score,
            episode.success,
            episode.rounds,
            episode.input_tokens,
            episode.output_tokens,
        )
