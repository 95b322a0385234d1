"""Mind2Web's ranker scores: a pickle, read once without running anything in it."""

import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from agent_envs.core.data import build_once, fingerprint
from agent_envs.core.errors import InputError
from agent_envs.envs.web.browsing.step import CANDIDATES


class _NumberType:
    """Stands in for `numpy.dtype`, whose real state can describe objects and raw memory."""

    def __init__(self, code: str, *flags: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "iuf":
            raise pickle.UnpicklingError(f"it holds values of the type {code!r}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


def _number(kind: _NumberType, data: bytes) -> Any:
    return np.frombuffer(data, kind.dtype).item()


class _PlainDataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # Each is a new function, so that a pickle can set attributes on nothing that outlives it.
        match module.replace("_core", "core").replace("__builtin__", "builtins"), name:
            case ("builtins", "dict") | ("collections", "defaultdict" | "OrderedDict"):
                return lambda *factory: {}
            case "numpy", "dtype":
                return lambda *arguments: _NumberType(*arguments)
            case "numpy.core.multiarray", "scalar":
                return lambda kind, data: _number(kind, data)
            case "_codecs", "encode":
                return lambda text, encoding: text.encode("latin-1")
        raise pickle.UnpicklingError(f"it refers to {module}.{name}, and only plain data is allowed")


def _convert(path: Path, folder: Path) -> None:
    try:
        with path.open("rb") as file:
            ranks = _PlainDataUnpickler(file).load()["ranks"]
        kept = {
            str(step_id): [str(node_id) for node_id, rank in step.items() if rank < CANDIDATES]
            for step_id, step in ranks.items()
        }
    except Exception as error:  # A damaged pickle can raise nearly anything.
        expected = 'a pickle of {"scores": ..., "ranks": {step: {node: rank}}}'
        raise InputError(f"{path} is not a Mind2Web score file, {expected}: {error!r}") from error
    (folder / "kept.json").write_text(json.dumps(kept))


def kept_by_step(path: Path) -> dict[str, list[str]]:
    """For each step, the ids of its best-ranked nodes."""
    folder = build_once(f"mind2web/scores-{fingerprint([path])}", lambda partial: _convert(path, partial))
    kept: dict[str, list[str]] = json.loads((folder / "kept.json").read_text())
    return kept
