import csv
from itertools import product

import numpy as np
import pytest

from agent_envs.evaluation import analyze_log
from agent_envs.evaluation.trials import groups
from agent_envs.evaluation.trials.effects import estimate_effects
from agent_envs.evaluation.trials.sample import Component, Sample
from support import shared


def rows_of(name):
    with shared(f"reference/trials/{name}").open(newline="") as file:
        return list(csv.DictReader(file))


def find(rows, **wanted):
    (row,) = (row for row in rows if wanted.items() <= row.items())
    return row


def component(name, codes, odds, periods=None):
    """`odds` has the levels' probabilities in each period."""
    odds, periods = np.atleast_2d(odds), np.zeros(len(codes), int) if periods is None else periods
    count = odds.shape[1]
    return Component(name, "abc"[:count], codes, odds[periods, codes], np.ones(count), periods, odds > 0)


def covers(row, truth):
    return row["ci_low"] <= truth <= row["ci_high"]


@pytest.fixture(scope="module")
def impressions(tmp_path_factory):
    path = tmp_path_factory.mktemp("obd") / "log.csv"
    header, *lines = shared("reference/trials/obd_men_bts.csv").read_text().splitlines()
    path.write_text("\n".join([f"{header},third", *(f"{line},1/3" for line in lines)]))
    return path


@pytest.mark.parametrize(("cluster", "half_life"), list(product(["row", "user_group"], ["", "172800"])))
def test_matches_statsmodels_on_the_open_bandit_dataset(impressions, cluster, half_life):
    found = analyze_log(
        impressions,
        "click",
        {"item_id": "propensity_score", "position": "third"},
        cluster=None if cluster == "row" else cluster,
        time="seconds",
        half_life=half_life or None,
    )
    expected = rows_of("obd_men_bts_expected.csv")
    expected = [row for row in expected if (row["cluster"], row["half_life_seconds"]) == (cluster, half_life)]
    assert len(expected) == 13
    for want in expected:
        row = found["overall"]
        if want["level"]:
            row = find(found["effects"], component=want["component"], level=want["level"])
        assert (row["n"], found["overall"]["clusters"]) == (int(want["n"]), int(want["clusters"]))
        assert row["ess"] == pytest.approx(float(want["ess"]), rel=1e-9)
        if want["quantity"] == "contrast":
            row = find(found["contrasts"], level=want["versus"], versus=want["level"])
            got = [-row["effect"], row["se"], -row["ci_high"], -row["ci_low"]]
        else:
            prefix = "mean_" if want["quantity"] == "mean" else ""
            value = row["effect" if want["quantity"] == "net" else "mean"]
            got = [value, *(row[prefix + name] for name in ("se", "ci_low", "ci_high"))]
        assert got == pytest.approx([float(want[name]) for name in ("estimate", "se", "ci_low", "ci_high")], rel=1e-9)


def test_an_item_that_was_never_clicked_is_not_certain_to_be_worse(impressions):
    effects = analyze_log(impressions, "click", {"item_id": "propensity_score"})["effects"]
    unclicked = [row for row in effects if row["mean"] == 0]
    assert len(unclicked) == 20 and all(row["mean_ci_high"] > 0 and covers(row, 0) for row in unclicked)


def test_intervals_cover_the_truth_in_93_to_97_percent_of_trials():
    rng, tasks, trials = np.random.default_rng(0), np.repeat(np.arange(60), 10), 1500
    first_odds, second_odds = [0.5, 0.3, 0.2], [0.7, 0.3]
    lift = np.array([[0.0, 0.1], [0.1, 0.1], [0.15, 0.35]])
    hits = np.zeros(4)
    for _ in range(trials):
        first, second = rng.choice(3, len(tasks), p=first_odds), rng.choice(2, len(tasks), p=second_odds)
        outcomes = rng.random(len(tasks)) < rng.uniform(0, 0.6, 60)[tasks] + lift[first, second]
        sample = Sample([component("x", first, first_odds), component("y", second, second_odds)], tasks)
        found = estimate_effects(sample, outcomes.astype(float))
        hits += [
            covers(found["overall"], 0.3 + lift.mean()),
            covers(find(found["effects"], component="x", level="c"), lift[2].mean() - lift.mean()),
            covers(find(found["contrasts"], level="c", versus="a"), 0.2),
            covers(find(found["interactions"], level="c", versus="b"), 0.2),
        ]
    assert ((hits / trials >= 0.93) & (hits / trials <= 0.97)).all(), hits / trials


@pytest.mark.parametrize(
    "odds",
    [
        [[0.5, 0.5, 0], [0.3, 0.3, 0.4]],
        [[0.5, 0.5, 0], [0, 0.5, 0.5]],
        [[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]],
    ],
)
def test_identical_arms_show_no_effect_while_success_drifts(odds):
    rng, periods = np.random.default_rng(1), np.repeat([0, 1], 20_000)
    codes = np.concatenate([rng.choice(3, 20_000, p=period) for period in odds])
    outcomes = (rng.random(len(codes)) < np.array([0.4, 0.7])[periods]).astype(float)
    found = estimate_effects(Sample([component("x", codes, odds, periods)]), outcomes)
    assert all(abs(row["effect"]) < 0.02 for row in found["effects"])
    for row in found["contrasts"]:
        never_met = (row["level"], row["versus"], odds[1][0]) == ("c", "a", 0)
        assert row["effect"] is None if never_met else abs(row["effect"]) < 0.03


def test_equal_outcomes_get_wilsons_interval_over_tasks():
    codes, tasks = np.repeat([0, 1], 52), np.tile(np.arange(26), 4)
    found = estimate_effects(Sample([component("x", codes, [0.5, 0.5])], tasks), np.zeros(104))
    first = found["effects"][0]
    assert (first["mean_ci_low"], first["mean_ci_high"]) == pytest.approx((0, 0.128729), abs=1e-6)
    assert first["ci_low"] < -0.05 and first["ci_high"] > 0.05
    assert (found["contrasts"][0]["ci_low"], found["contrasts"][0]["ci_high"]) == pytest.approx(
        (-0.128729, 0.128729), abs=1e-6
    )


def test_no_interval_from_one_cluster_or_from_equal_unbounded_outcomes():
    codes, tasks = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 1, 2, 1, 2])
    sample = Sample([component("x", codes, [0.4, 0.3, 0.3])], tasks)
    alone, equal, varied = estimate_effects(sample, np.array([1.0, 2, 5, 5, 3, 4]))["effects"]
    assert alone["effect"] is not None and alone["se"] is None
    assert alone["ci_low"] is None and equal["ci_low"] is None and varied["ci_low"] < varied["ci_high"]


def test_clusters_taken_in_blocks_give_the_same_errors(monkeypatch):
    rng = np.random.default_rng(2)
    sample = Sample([component("x", rng.integers(3, size=500), [0.4, 0.3, 0.3])], rng.integers(200, size=500))
    outcomes = rng.random(500)
    whole = [row["se"] for row in estimate_effects(sample, outcomes)["effects"]]
    monkeypatch.setattr(groups, "_BLOCK_CELLS", 28)
    assert [row["se"] for row in estimate_effects(sample, outcomes)["effects"]] == pytest.approx(whole, rel=1e-12)
