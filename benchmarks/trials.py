"""`trial analyze` on a million rows, and the coverage of its intervals: python -m benchmarks.trials"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from agent_envs.evaluation.trials.effects import estimate_effects
from agent_envs.evaluation.trials.sample import Component, Sample
from benchmarks.timing import Stopwatch, duration, fresh_seeds, show

ROWS = 1_000_000
TRIALS = 2000
EPISODES_PER_TASK = 10
ODDS = np.array([0.5, 0.3, 0.2]), np.array([0.7, 0.3])
#: What each pair of levels adds to a task's chance of success.
LIFT = np.array([[0.0, 0.1], [0.1, 0.1], [0.15, 0.35]])


def simulate(rng: np.random.Generator, tasks: int) -> tuple[Sample, np.ndarray]:
    """Two components on tasks that differ in difficulty."""
    clusters = np.repeat(np.arange(tasks), EPISODES_PER_TASK)
    components = []
    for name, odds in zip(("model", "prompt"), ODDS, strict=True):
        codes, count = rng.choice(len(odds), len(clusters), p=odds), len(odds)
        periods, drawable = np.zeros(len(codes), int), np.ones((1, count), bool)
        components.append(Component(name, "abc"[:count], codes, odds[codes], np.ones(count), periods, drawable))
    chances = rng.uniform(0, 0.6, tasks)[clusters] + LIFT[components[0].codes, components[1].codes]
    return Sample(components, clusters), (rng.random(len(clusters)) < chances).astype(float)


def time_the_command(rng: np.random.Generator, folder: Path) -> None:
    sample, outcomes = simulate(rng, ROWS // EPISODES_PER_TASK)
    columns = {"task": sample.clusters, "success": outcomes.astype(int)}
    for one in sample.components:
        columns |= {one.name: np.array(list(one.levels))[one.codes], f"p_{one.name}": one.probabilities}
    order = rng.permutation(ROWS)
    rows = list(zip(*(column[order].tolist() for column in columns.values()), strict=True))
    (folder / "log.csv").write_text("\n".join(",".join(map(str, row)) for row in [columns, *rows]))
    (folder / "log.jsonl").write_text("\n".join(json.dumps(dict(zip(columns, row, strict=True))) for row in rows))
    for name in ("log.csv", "log.jsonl"):
        command = [sys.executable, "-m", "agent_envs.cli", "trial", "analyze", str(folder / name), "--json"]
        command += ["--outcome=success", "--component=model:p_model", "--component=prompt:p_prompt", "--cluster=task"]
        watch, before = Stopwatch(), os.times()
        done = watch.time(subprocess.run, command, capture_output=True, check=True)
        after = os.times()
        assert json.loads(done.stdout)["overall"]["n"] == ROWS
        used = after.children_user + after.children_system - before.children_user - before.children_system
        show(f"trial analyze {name}, {ROWS:,} rows, whole command", duration(watch.median), f"CPU {duration(used)}")


def measure_coverage(rng: np.random.Generator, tasks: int) -> None:
    hits = np.zeros(3)
    for _ in range(TRIALS):
        found = estimate_effects(*simulate(rng, tasks))
        rows = found["effects"][2], found["contrasts"][1], found["interactions"][2]
        for index, (row, truth) in enumerate(zip(rows, (LIFT[2].mean() - LIFT.mean(), 0.2, 0.2), strict=True)):
            hits[index] += row["ci_low"] is not None and row["ci_low"] <= truth <= row["ci_high"]
    for name, count in zip(("effect", "contrast", "interaction"), hits, strict=True):
        show(f"coverage of the rarest level's {name}, {tasks} tasks", f"{count / TRIALS:.1%}", f"{TRIALS:,} trials")


def main() -> None:
    rng = np.random.default_rng(next(fresh_seeds()))
    with tempfile.TemporaryDirectory() as folder:
        time_the_command(rng, Path(folder))
    for tasks in (26, 144):
        measure_coverage(rng, tasks)


if __name__ == "__main__":
    main()
