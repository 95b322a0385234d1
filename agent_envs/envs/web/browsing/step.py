"""One step of a recorded task, and how a prediction for it is graded."""

from typing import NamedTuple

OPERATIONS = ("CLICK", "TYPE", "SELECT")
CANDIDATES = 10
HISTORY = 5


class Step(NamedTuple):
    """`candidates` are the node ids that the ranker kept, and `positives` the right ones among them."""

    task: str
    previous_actions: list[str]
    cleaned_html: str
    candidates: list[str]
    positives: list[str]
    operation: str
    value: str
    tags: dict[str, str]


class Prediction(NamedTuple):
    node_id: str = ""
    operation: str = ""
    value: str = ""


def action_f1(predicted: str, gold: str) -> float:
    """F1 between two actions' sets of words."""
    ours, theirs = set(predicted.split()), set(gold.split())
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def grade(step: Step, prediction: Prediction) -> dict[str, float]:
    """AgentBench's three measures."""
    element = prediction.node_id in step.positives
    f1 = action_f1(f"{prediction.operation} {prediction.value}", f"{step.operation} {step.value}")
    return {"element_acc": float(element), "action_f1": f1, "step_sr": float(element and f1 == 1)}
