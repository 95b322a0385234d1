"""What a trial keeps in its store besides episodes: its arms, its periods and every draw."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from agent_envs.baselines.policy import FINGERPRINT
from agent_envs.core.errors import InputError
from agent_envs.evaluation.episode import ERRORS
from agent_envs.evaluation.jobs import storable
from agent_envs.evaluation.schema import assignments
from agent_envs.evaluation.store import Store, StoredEnvironment
from agent_envs.evaluation.trials.design import Design, Levels

_POLICY_NAME = "trial"


class Assignment(NamedTuple):
    """The draw for one episode. A period is a stretch of the trial with the same probabilities."""

    levels: Levels
    probabilities: dict[str, float]
    period: int
    probe: str = ""


def is_trial(store: Store) -> bool:
    return "components" in store.settings


def stored_assignments(store: Store) -> dict[tuple[str, int], Assignment]:
    """Every draw so far, by environment and episode number."""
    query = sa.select(*assignments.c[("env_id", "number", *Assignment._fields)])
    with store.transaction() as connection:
        rows = connection.execute(query.where(assignments.c.run_id == store.run_id))
        return {(env_id, number): Assignment(*draw) for env_id, number, *draw in rows}


class Ledger:
    """Starts or continues a trial in a store, refusing a design whose results could not be joined to the earlier."""

    def __init__(self, store: Store, design: Design, envs: Mapping[str, StoredEnvironment]) -> None:
        self._store = store
        shared = {"settings": design.settings, "seed": design.seed, "probes": design.probes, "judge": design.judge}
        settings = {"policy": _POLICY_NAME, "components": sorted(design.components), **storable(shared)}
        if code := design.fingerprint_of(design.settings):
            settings[FINGERPRINT] = code
        continues = store.settings == settings
        earlier = store.details["trial"] if continues else {"arms": {}, "periods": []}
        self.assignments = stored_assignments(store) if continues else {}
        self._probabilities = design.probabilities
        periods = earlier["periods"]
        if not periods or periods[-1]["probabilities"] != self._probabilities:
            periods = [*periods, {"started_at": time.time(), "probabilities": self._probabilities}]
        self._period = len(periods) - 1
        trial = {"description": design.description, "half_life": design.half_life, "periods": periods}
        store.declare(settings, envs, {"trial": trial | {"arms": self._merge_arms(earlier["arms"], design)}})
        if not continues:  # The store took other settings, so no episode had finished under the old ones.
            with store.transaction() as connection:
                connection.execute(assignments.delete().where(assignments.c.run_id == store.run_id))

    def record(self, env_id: str, number: int, levels: Levels, probe: str = "") -> Assignment:
        """Commit a draw. It must come before the episode, so that a crash cannot hide or change it."""
        probabilities = {component: self._probabilities[component][level] for component, level in levels.items()}
        assignment = Assignment(levels, probabilities, self._period, probe)
        self._store.insert(assignments, {"env_id": env_id, "number": number, **assignment._asdict()})
        return assignment

    def _merge_arms(self, earlier: Mapping[str, Any], design: Design) -> dict[str, Any]:
        arms = {}
        for component, levels in design.components.items():
            arms[component] = known = dict(earlier.get(component, {}))
            for name, level in levels.items():
                before = known.get(name, {})
                # The policy of a level that is no longer drawn has not been loaded.
                code = design.fingerprint_of(level.settings) or before.get(FINGERPRINT)
                known[name] = arm = {"settings": storable(level.settings), FINGERPRINT: code, "target": level.target}
                changed = [key for key in ("settings", FINGERPRINT) if before.get(key) not in (None, arm[key])]
                if changed and self._has_results(component, name):
                    raise InputError(
                        f"{self._store.folder} holds results for {component} {name} with other {changed[0]}: "
                        f"{before[changed[0]]}. Give the changed level a new name, and it joins as a new arm."
                    )
        return arms

    def _has_results(self, component: str, level: str) -> bool:
        episodes = (one for one in self._store.episodes(transcripts=False) if one.finish_reason not in ERRORS)
        return any(episode.notes["levels"][component] == level for episode in episodes)
