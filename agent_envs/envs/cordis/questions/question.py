"""A question, its family, and how an answer is scored."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from agent_envs.envs.cordis import verdicts
from agent_envs.envs.cordis.listed import INVALID_ACTION, ListedOrders

FORMAL, NATIVE = SETTINGS = ("formal", "native")
FAMILIES = (
    "localization",
    "schedule_prediction",
    "guaranteed_conditions",
    "reachable_conditions",
    "reconfiguration",
    "outcome_count",
)
LOCALIZATION, PREDICTION, GUARANTEED, REACHABLE, RECONFIGURATION, COUNT = FAMILIES

#: The authors' name for each pair of setting and family.
TASK_TYPES = {
    "formal_withdrawal_cone": (FORMAL, LOCALIZATION),
    "formal_schedule_prediction": (FORMAL, PREDICTION),
    "formal_guaranteed_conditions": (FORMAL, GUARANTEED),
    "formal_reachable_conditions": (FORMAL, REACHABLE),
    "formal_outcome_count_diagnostic": (FORMAL, COUNT),
    "cordis_order_sensitive_slots": (NATIVE, LOCALIZATION),
    "cordis_schedule_prediction": (NATIVE, PREDICTION),
    "cordis_guaranteed_conditions": (NATIVE, GUARANTEED),
    "cordis_reachable_conditions": (NATIVE, REACHABLE),
    "cordis_reconfiguration_set": (NATIVE, RECONFIGURATION),
    "cordis_outcome_count_diagnostic": (NATIVE, COUNT),
}

STRING_SET, SCALAR_SEQUENCE, INTEGER = "string_set", "scalar_sequence", "integer"
MALFORMED = "malformed"


def answer_type(family: str) -> str:
    return {PREDICTION: SCALAR_SEQUENCE, COUNT: INTEGER}.get(family, STRING_SET)


def canonical(answer: Any) -> str:
    """An answer as the compact JSON on which exact match is judged."""
    return json.dumps(answer, separators=(",", ":"))


class Question(NamedTuple):
    setting: str
    family: str
    size: int
    #: The system's id. Official questions share their system with up to five others.
    cluster: str
    prompt: str
    gold: Any
    #: For a prediction, the observables as the prompt prints them.
    observables: tuple[str, ...] = ()
    #: For a reconfiguration, the system that plans are executed on.
    listed: ListedOrders | None = None

    @property
    def answer_type(self) -> str:
        return answer_type(self.family)

    def grade(self, answer: Any) -> tuple[float, Mapping[str, float]]:
        """The score and the metrics of a parsed answer. None is an answer that could not be parsed."""
        parsed = answer is not None
        score = float(parsed and canonical(answer) == canonical(self.gold))
        metrics = {"parse_rate": float(parsed), "exact_match": score}
        if self.answer_type == SCALAR_SEQUENCE:
            right = sum(given == wanted for given, wanted in zip(answer or (), self.gold, strict=False))
            score = metrics["per_observable_accuracy"] = right / len(self.gold)
            metrics["observables"] = len(self.gold)
        elif self.answer_type == STRING_SET:
            score = metrics["jaccard"] = _jaccard(set(answer), set(self.gold)) if parsed else 0.0
        if self.listed is not None:
            status = self.listed.check(answer) if parsed else MALFORMED
            score = metrics["executed_success"] = float(status == verdicts.SUCCESS)
            metrics |= {name: float(status == name) for name in (*verdicts.VERDICTS[1:], INVALID_ACTION, MALFORMED)}
        return score, metrics


def _jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0
