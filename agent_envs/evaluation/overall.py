"""Whether a run has an overall score, and how far it can be set beside the paper's."""

import math
from collections.abc import Mapping
from typing import Any

from agent_envs.core.registry import short_name
from agent_envs.evaluation.intervals import Z
from agent_envs.evaluation.paper import DIVISORS, overall_score
from agent_envs.wrappers.context_limit import PAPER_TOKEN_LIMIT

_LARGEST_SHARE_OF_ERRORS = 0.1
_OPTIONS_THAT_CHANGE_THE_TASK = ("protocol", "max_rounds", "patience", "instructions", "only_actions")


def is_official_test(env_id: str, played: Mapping[str, Any]) -> bool:
    """Whether these settings are the split that the paper reports, played by one agent and not a trial's mix."""
    return (
        env_id in DIVISORS and played["split"] == "test" and "tasks" not in played["options"] and "trial" not in played
    )


def judge_overall(settings: Mapping[str, Any], results: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """A run's `overall`, with what is missing for it and what makes a comparison with the paper inexact."""
    official = {env_id: result for env_id, result in results.items() if result["official_test"]}
    missing = {env_id: gap for env_id in DIVISORS if (gap := _gap(results.get(env_id)))}
    departures = _departures(settings, official)
    overall = interval = None
    if not missing:
        overall = overall_score({env_id: result["score"] for env_id, result in official.items()})
        errors = [100 * (official[env_id]["se"] or 0) / divisor for env_id, divisor in DIVISORS.items()]
        if spread := Z * math.hypot(*errors) / len(DIVISORS):
            interval = [max(overall - spread, 0.0), overall + spread]
    return {
        "overall": overall,
        "overall_ci": interval,
        "overall_missing": missing,
        "comparable_with_paper": overall is not None and not departures,
        "caveats": [*departures, *_caveats(official)] if official else [],
    }


def _gap(result: Mapping[str, Any] | None) -> str:
    if result is None:
        return "not run"
    if not result["official_test"]:
        return "not on the official test split"
    whole = result["settings"]["split_size"] * result["settings"]["repeats"]
    if result["episodes"] < whole:
        return f"{result['episodes']} of {whole} episodes"
    if result["errors"] > _LARGEST_SHARE_OF_ERRORS * whole:
        return f"{result['errors']} of {whole} episodes ended in an error"
    return "no episode has a score" if result["score"] is None else ""


def _departures(settings: Mapping[str, Any], results: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Differences from the paper's protocol."""
    places: dict[str, list[str]] = {}
    for env_id, result in results.items():
        played = result["settings"]
        differences = {
            "Corrected rules, not the paper's": played["rules"] != "paper",
            "Our prompts, not upstream's": not played.get("upstream_prompts"),
            "No history truncation": played.get("history_tokens") != PAPER_TOKEN_LIMIT,
            "A system prompt": "system" in played,
            "Episodes that ended in an error are left out": result["errors"],
            **{f"The option {name} is set": name in played["options"] for name in _OPTIONS_THAT_CHANGE_THE_TASK},
        }
        for difference in filter(differences.get, differences):
            places.setdefault(difference, []).append(short_name(env_id))
    notes = [
        f"{difference}." if len(names) == len(results) else f"{difference} ({', '.join(names)})."
        for difference, names in places.items()
    ]
    return notes if settings.get("temperature") == 0 else [*notes, "The temperature is not stated as 0."]


def _caveats(results: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """What stays inexact under the paper's protocol too."""
    notes = []
    for env_id, result in results.items():
        played = result["settings"]
        if sample := played["provenance"].get("sample"):
            notes.append(f"{short_name(env_id)}: {sample}")
        if others := [name for name in played["options"] if name not in _OPTIONS_THAT_CHANGE_THE_TASK]:
            notes.append(f"{short_name(env_id)} depends on this run's own {', '.join(others)}.")
        if result["episodes"] < played["split_size"]:
            notes.append(f"{short_name(env_id)} covers {result['episodes']} of {played['split_size']} tasks.")
    return [*notes, "The environments are re-implementations; each one's page lists its differences from upstream."]
