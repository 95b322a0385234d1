"""Reads and checks a trial's TOML file."""

import json
import math
import os
import sys
import tomllib
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from agent_envs.core.errors import InputError
from agent_envs.core.files import read_text
from agent_envs.core.options import one_of, positive
from agent_envs.core.registry import resolve_id
from agent_envs.core.secrets import redact
from agent_envs.evaluation.jobs import storable
from agent_envs.evaluation.trials.design import Design, Level
from agent_envs.evaluation.trials.sample import read_half_life
from agent_envs.evaluation.trials.signals import PROBES

DEFAULT_EPISODES = 100
MAX_COMBINATIONS = 4096

_KEYS = ("description", "environments", "episodes", "seed", "half_life", "judge", "probes", "settings", "components")
_TEXT_SETTINGS = ("model", "base_url", "system", "reasoning_effort")
_KIND_NAMES = {dict: "a table", list: "a list", str: "text", int: "an integer"}
_ROUNDING = 0.011  # So that three times 0.33 will do.


def read_design(path: str | os.PathLike[str]) -> Design:
    """The design in a file. Modules beside the file can then be named as policies."""
    path = Path(path).expanduser()
    text = read_text(path)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        return _design(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(redact(f"{path}: {error}")) from None


def _design(file: dict[str, Any]) -> Design:
    for key in file:
        one_of("A key at the top of the file", key, _KEYS)
    components = {
        name: _component(name, levels)
        for name, levels in _typed("components", file.get("components", {}), dict).items()
    }
    if not components:
        raise InputError('A trial needs a component, such as: [components] model = ["oracle", "random"]')
    _check_independence(components)
    names = file.get("environments", [])
    names = [names] if isinstance(names, str) else _typed("environments", names, list)
    design = Design(
        components,
        _settings("settings", _typed("settings", file.get("settings", {}), dict)),
        environments=tuple(dict.fromkeys(resolve_id(_typed("An environment", name, str)) for name in names)),
        episodes=positive("episodes", file.get("episodes", DEFAULT_EPISODES)),
        seed=_typed("seed", file.get("seed", 0), int),
        probes=_probes(_typed("probes", file.get("probes", {}), dict)),
        half_life=read_half_life(file.get("half_life")),
        judge=_typed("judge", file.get("judge", ""), str) or None,
        description=_typed("description", file.get("description", ""), str),
    )
    if design.seed < 0:
        raise InputError(f"seed must not be negative: {design.seed}.")
    if math.prod(map(len, components.values())) > MAX_COMBINATIONS:
        raise InputError(f"The components have more than {MAX_COMBINATIONS:,} combinations of levels.")
    if "model" not in design.settings and not any(
        all("model" in level.settings for level in levels.values()) for levels in components.values()
    ):
        raise InputError("Name a model in [settings], or in every level of one component.")
    return design


def _component(name: str, levels: Any) -> dict[str, Level]:
    if isinstance(levels, list):  # The short form: the values of the setting that the component is named after.
        values, levels = levels, {_level_name(value): {name: value} for value in levels}
        if len(levels) < len(values):
            raise InputError(f"components.{name} lists a value twice.")
    if not (isinstance(levels, dict) and levels and all(isinstance(level, dict) for level in levels.values())):
        raise InputError(f"components.{name} must be a list of values, or have a table for each level.")
    stated = {
        level: _share(f"components.{name}.{level}.probability", table["probability"])
        for level, table in levels.items()
        if "probability" in table
    }
    total, others = sum(stated.values()), len(levels) - len(stated)
    if others and total > 1 - 1e-9:
        raise InputError(f"The probabilities of {name} leave nothing for the levels that state none.")
    if not others and abs(total - 1) > _ROUNDING:
        raise InputError(f"The probabilities of {name} add up to {total:g}, not 1.")
    odds = dict.fromkeys(levels, (1 - total) / others) | stated if others else {k: p / total for k, p in stated.items()}
    return {level: _level(f"components.{name}.{level}", table, odds[level]) for level, table in levels.items()}


def _level_name(value: Any) -> str:
    shown = storable(value)
    return (shown or "none") if isinstance(shown, str) else json.dumps(shown)


def _level(place: str, table: dict[str, Any], probability: float) -> Level:
    target = table.get("target", 1)
    if type(target) not in (int, float) or not 0 < target < math.inf:
        raise InputError(f"{place}.target must be a number above 0, not {target!r}.")
    settings = {name: value for name, value in table.items() if name not in ("probability", "target")}
    return Level(_settings(place, settings), probability, target)


def _settings(place: str, table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads `OS.timeout = 5` as a table named OS, which becomes the option `OS.timeout` again."""
    settings: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(value, dict) and not name.islower():
            settings |= {f"{name}.{option}": item for option, item in value.items()}
        else:
            settings[name] = _typed(f"{place}.{name}", value, str) if name in _TEXT_SETTINGS else value
    return settings


def _check_independence(components: Mapping[str, Mapping[str, Level]]) -> None:
    """If one component could override another, the logged draw would not be what was played."""
    touched = {
        name: {key for level in levels.values() for key in level.settings} for name, levels in components.items()
    }
    for first, second in combinations(touched, 2):
        for ours in touched[first]:
            for theirs in touched[second]:
                if ours == theirs or ours.endswith(f".{theirs}") or theirs.endswith(f".{ours}"):
                    raise InputError(f"The components {first} and {second} both set {ours}. Only one may.")


def _probes(table: Mapping[str, Any]) -> dict[str, float]:
    shares = {one_of("A probe", name, PROBES): _share(f"probes.{name}", share) for name, share in table.items()}
    if sum(shares.values()) > 1 + 1e-9:
        raise InputError("An episode has one probe at most, so the shares in [probes] cannot add up to more than 1.")
    return dict(sorted(shares.items()))


def _share(place: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InputError(f"{place} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def _typed(place: str, value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise InputError(f"{place} must be {_KIND_NAMES[kind]}, not {value!r}.")
    return value
