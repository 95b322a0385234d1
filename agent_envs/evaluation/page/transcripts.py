"""Episodes packed for the page: a small index, and compressed chunks that the browser opens when asked."""

import base64
import json
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from agent_envs.core.registry import short_name
from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.report import Report
from agent_envs.evaluation.store import Store

CHUNK_SIZE = 100


class Transcripts:
    """Streams `chunks()`; `index()` then lists the episodes that went by, in the same order."""

    def __init__(self, report: Report, url: str | None) -> None:
        self._report, self._url = report, url
        self._index: list[dict[str, Any]] = []

    def chunks(self) -> Iterator[str]:
        bodies = self._bodies()
        while chunk := list(islice(bodies, CHUNK_SIZE)):
            yield _pack(chunk)

    def index(self) -> str:
        return _pack(self._index)

    def _bodies(self) -> Iterator[dict[str, Any]]:
        for run in self._report["runs"]:
            for folder in run["folders"]:
                with Store(folder, self._url) as store:
                    for episode in store.episodes():
                        self._index.append(_entry(run["name"], episode))
                        facts = episode.metrics | episode.notes
                        yield {"messages": episode.messages, "error": episode.error, "facts": _as_texts(facts)}


def _entry(run: str, episode: Episode) -> dict[str, Any]:
    complete = "solved" if episode.success else "wrong"
    return {
        "run": run,
        "env": short_name(episode.env_id),
        "task": episode.task_id,
        "outcome": complete if episode.finish_reason == "complete" else episode.finish_reason,
        "score": episode.score,
        "rounds": episode.rounds,
        "tokens": episode.input_tokens + episode.output_tokens,
        "tags": [f"{name}={label}" for name, label in episode.tags.items() if name != "cluster"],
    }


def _as_texts(facts: dict[str, Any]) -> list[str]:
    return [f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}" for name, value in facts.items()]


def _pack(value: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 3)).decode()
