import csv
import json

import numpy as np
import pytest

from agent_envs.baselines.model import without_none
from agent_envs.evaluation import Episode, Store, load_report, overall_score
from agent_envs.evaluation.intervals import estimate_mean, t_quantile, wilson
from agent_envs.evaluation.paper import DIVISORS, PAPER_SCORES
from agent_envs.evaluation.store import StoredEnvironment
from support import shared

OS = "agentbench/OS-v0"
PAPER_PROTOCOL = {"rules": "paper", "upstream_prompts": True, "history_tokens": 3500}


def store_run(folder, scores, env_ids=(OS,), policy="p", repeats=1, strata=None, base_url=None, **settings):
    """A finished run in which each environment has these scores."""
    played = {"split": "test", "rules": "corrected", "options": {}, "provenance": {}, "repeats": repeats}
    env = StoredEnvironment(played | {"split_size": len(scores) // repeats} | settings, len(scores))
    with Store(folder, write=True) as store:
        store.declare(
            {"policy": policy, "temperature": 0} | without_none(base_url=base_url), dict.fromkeys(env_ids, env), {}
        )
        for env_id in env_ids:
            for number, score in enumerate(scores):
                episode = Episode(env_id, number, f"t{number // repeats}", rounds=number + 1)
                episode.score, episode.success = score, score == 1
                episode.stratum = strata[number] if strata else ""
                episode.tags = {"kind": str(episode.stratum)}
                episode.finish_reason = "policy_error" if score is None else "complete"
                episode.metrics = {"per_step_accuracy": score or 0, "accuracy": score or 0, "steps": number + 1}
                store.add(episode)
    return folder


def test_the_overall_score_reproduces_the_paper():
    with shared("reference/scoring/agentbench_paper_scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len(PAPER_SCORES) == 29
    for row in rows:
        scores = [float(row[name]) / 100 for name in ("os", "db", "kg", "dcg", "ltp", "hh", "ws", "wb")]
        ours = PAPER_SCORES[row["model"] + (f" ({row['version']})" if row["version"] else "")]
        assert list(ours.values()) == pytest.approx(scores)
        assert overall_score(ours) == pytest.approx(float(row["overall"]), abs=0.01)


def test_quantiles_and_wilson_intervals_match_tables():
    expected = {1: 12.7062047362, 2: 4.3026527297, 5: 2.5705818356, 30: 2.0422724563, 1000: 1.9623390808}
    assert {degrees: t_quantile(degrees) for degrees in expected} == pytest.approx(expected, abs=1e-9)
    assert 0 < t_quantile(1000) - t_quantile(1001) < 3e-6
    assert wilson(0, 26) == pytest.approx((0, 0.128729), abs=1e-6)
    assert wilson(18 / 26, 26) == pytest.approx((0.500117, 0.834987), abs=1e-6)


def test_intervals_cover_when_tasks_repeat():
    rng = np.random.default_rng(0)
    tasks = np.repeat(np.arange(50), 8)
    draws = ((rng.random(400) < rng.beta(0.5, 0.5, 50)[tasks]).astype(float) for _ in range(1000))
    intervals = [estimate_mean(scores, tasks, bounds=(0, 1)).ci for scores in draws]
    assert 0.93 <= np.mean([low <= 0.5 <= high for low, high in intervals]) <= 0.97


def test_strata_are_averaged_and_left_out_episodes_keep_their_own_score(tmp_path):
    report = load_report(store_run(tmp_path, [1, 1, 1, 0, 0.25], strata=["a", "a", "a", "b", None]))
    result = report["runs"][0]["environments"][OS]
    assert result["score"] == 0.5 and result["outcomes"] == {"solved": 3, "wrong": 2}
    assert {label: group["score"] for label, group in result["by_tag"]["kind"].items()} == {
        "a": 1,
        "b": 0,
        "None": 0.25,
    }
    assert result["score_within"]["rounds"][-1] == [4, 0.5]


def test_pass_at_k(tmp_path):
    result = load_report(store_run(tmp_path, [1, 0, 0, 1, 1, 1], repeats=3))["runs"][0]["environments"][OS]
    assert result["pass@k"] == pytest.approx({"1": 2 / 3, "2": 5 / 6, "3": 1})
    assert result["pass^k"] == pytest.approx({"1": 2 / 3, "2": 0.5, "3": 0.5})


def test_runs_are_compared_on_shared_tasks(tmp_path):
    first = store_run(tmp_path / "a", [0.1, 0.5, 0.9, 0.2])
    second = store_run(tmp_path / "b", [0.2, 0.7, 0.9], policy="q")
    change = load_report(first, second)["comparisons"][0]["environments"][OS]
    assert (change["tasks"], change["difference"]) == (3, pytest.approx(0.1))
    assert change["ci"] == pytest.approx([0.1 - 0.248414, 0.1 + 0.248414], abs=1e-6)


def test_the_overall_score_needs_all_eight_whole_splits_and_says_if_it_is_comparable(tmp_path):
    ids = list(DIVISORS)
    first, rest = store_run(tmp_path / "a", [1, 0], ids[:3]), store_run(tmp_path / "b", [1, 0], ids[3:])
    alone = load_report(first)
    assert alone["runs"][0]["overall"] is None and "CardGame, LateralThinking" in str(alone)
    (merged,) = load_report(first, rest)["runs"]
    assert merged["overall"] == pytest.approx(overall_score(dict.fromkeys(ids, 0.5)))
    assert "not comparable with the paper" in str(load_report(first, rest))
    assert len(load_report(first, store_run(tmp_path / "c", [1, 0], ids[3:], policy="q"))["runs"]) == 2
    (sampled,) = load_report(store_run(tmp_path / "d", [1, 0], ids, split_size=9))["runs"]
    assert sampled["overall"] is None and sampled["overall_missing"][OS] == "2 of 9 episodes"
    faithful = load_report(store_run(tmp_path / "e", [1, 0], ids, provenance={"sample": "Ours."}, **PAPER_PROTOCOL))
    assert faithful["runs"][0]["comparable_with_paper"] and "WebBrowsing: Ours." in str(faithful)


def test_generated_tasks_are_never_set_beside_the_paper(tmp_path):
    report = json.loads(load_report(store_run(tmp_path, [1, 0], DIVISORS, split="generated")).to_json())
    assert report["paper"] == [] and report["runs"][0]["overall"] is None
    assert report["runs"][0]["environments"][OS]["generated"]


def test_a_split_that_mostly_failed_gives_no_overall_score(tmp_path):
    (run,) = load_report(store_run(tmp_path, [1, None, None], DIVISORS))["runs"]
    assert run["overall"] is None and run["overall_missing"][OS] == "2 of 3 episodes ended in an error"


def test_folders_merge_despite_other_environments_and_name_their_addresses(tmp_path):
    first = store_run(tmp_path / "a", [1, 0], [OS, "cordis/Questions-v0"], base_url="http://a")
    (run,) = load_report(first, store_run(tmp_path / "b", [1, 0], list(DIVISORS)[1:], base_url="http://b"))["runs"]
    assert run["overall"] and "http://a and http://b" in run["caveats"][0]


def test_a_metric_per_unit_is_pooled_over_the_units(tmp_path):
    metrics = load_report(store_run(tmp_path, [0, 0, 1]))["runs"][0]["environments"][OS]["metrics"]
    assert (metrics["per_step_accuracy"]["mean"], metrics["accuracy"]["mean"]) == pytest.approx((3 / 6, 1 / 3))
