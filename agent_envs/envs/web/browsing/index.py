"""An index of Mind2Web files, built once: a small catalogue, and steps that are read one at a time."""

import json
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agent_envs.core.data import build_once, fingerprint
from agent_envs.core.errors import InputError
from agent_envs.envs.web.browsing import ranker
from agent_envs.envs.web.browsing.records import read_steps
from agent_envs.envs.web.browsing.scores import kept_by_step
from agent_envs.envs.web.browsing.step import Step

_FORMAT = 1


class Entry(NamedTuple):
    """Where a step is stored. `obstacle` says why it cannot be won, and is empty if it can."""

    store: Path
    offset: int
    size: int
    ranker: str
    obstacle: str

    def load(self) -> Step:
        with self.store.open("rb") as file:
            file.seek(self.offset)
            return Step(*json.loads(zlib.decompress(file.read(self.size))))


def catalogue(files: Sequence[Path], scores: Path | None) -> dict[str, Entry]:
    """Every step of the files, in their order."""
    entries: dict[str, Entry] = {}
    for path in files:
        for step_id, entry in _entries(_indexed(path, scores)):
            if entries.setdefault(step_id, entry) is not entry:
                raise InputError(f"{path}: the step {step_id} occurs twice.")
    return entries


def _indexed(path: Path, scores: Path | None) -> Path:
    key = fingerprint([path, scores] if scores else [path])
    return build_once(f"mind2web/steps-{_FORMAT}-{ranker.NAME}-{key}", lambda folder: _build(path, scores, folder))


def _build(path: Path, scores: Path | None, folder: Path) -> None:
    rows = []
    with (folder / "steps").open("wb") as store:
        for step_id, step, obstacle in read_steps(path, kept_by_step(scores) if scores else {}):
            packed = zlib.compress(json.dumps(step).encode(), 1)
            rows.append((step_id, store.tell(), len(packed), step.tags["ranker"], obstacle))
            store.write(packed)
    (folder / "catalogue.json").write_text(json.dumps(rows))


@lru_cache(maxsize=64)
def _entries(folder: Path) -> list[tuple[str, Entry]]:
    store = folder / "steps"
    return [(step_id, Entry(store, *rest)) for step_id, *rest in json.loads((folder / "catalogue.json").read_text())]
