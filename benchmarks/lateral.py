"""Speed of the lateral thinking puzzles, host calls, and the rule-based host's accuracy."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import fmean

import gymnasium as gym

from agent_envs import testing
from agent_envs.envs.lateral.mysteries.host import RuleHost
from agent_envs.envs.lateral.mysteries.mystery import Fact, Hero, Mystery, plots
from benchmarks.timing import Stopwatch, duration, first_observation, fresh_seeds, show

ENV_ID = "agentbench/LateralThinking-v0"
EPISODES = 1000
FREE_QUESTIONS = Path(__file__).parent.parent / "tests/envs/lateral/free_questions.json"


def speed() -> None:
    show("gym.make to first observation, fresh process", duration(first_observation(ENV_ID)))
    env, resets, steps, scores = gym.make(ENV_ID), Stopwatch(), Stopwatch(), []
    for seed in islice(fresh_seeds(), EPISODES):
        resets.time(env.reset, seed=seed)
        while env.unwrapped.running:
            steps.time(env.step, env.unwrapped.reference_reply())
        scores.append(env.unwrapped.score)
    show("reset", duration(resets.mean))
    show("step", duration(steps.mean), f"{1 / steps.mean:,.0f} a second")
    show("score of narrowing down", f"{fmean(scores):.3f}", f"{len(steps.samples) / EPISODES:.1f} questions")


def cheap_strategies() -> None:
    env, enumerated = gym.make(ENV_ID), []
    for seed in islice(fresh_seeds(), EPISODES):
        env.reset(seed=seed)
        mystery = env.unwrapped.task.mystery
        for fact in mystery.hidden:
            for answer in fact.role.topic.answers:
                if not env.unwrapped.running or env.step(mystery.question(fact.role, answer))[1]:
                    break
        enumerated.append(env.unwrapped.score)
    show("score of trying answers in turn", f"{fmean(enumerated):.3f}")
    scores = [testing.play(env, "random", seed=seed)[-1][3]["score"] for seed in islice(fresh_seeds(), EPISODES)]
    show("score of random questions", f"{fmean(scores):.3f}")


def host_calls() -> None:
    for rules in ("corrected", "paper"):
        calls = []

        def host(messages, calls=calls):
            calls.append(messages)
            return "No"

        env = gym.make(ENV_ID, host=host, rules=rules, level=5)
        env.reset()
        for number in range(env.unwrapped.max_rounds):
            env.step(f"Is this question, number {number}, longer than each of the four key points of the puzzle?")
        show(f"most host calls on four key points, {rules} rules", str(len(calls)))


def free_questions() -> Counter[str]:
    """How the rule-based host answers questions that were written and labelled without sight of it."""
    results = Counter({"right": 0, "wrong": 0, "not understood": 0})
    for case in json.loads(FREE_QUESTIONS.read_text(encoding="utf-8")):
        plot = next(plot for plot in plots() if plot.name == case["plot"])
        facts = tuple(
            Fact(role, next(answer for answer in role.topic.answers if answer.name == name))
            for role, name in zip(plot.roles, case["answers"], strict=True)
        )
        host = RuleHost(Mystery(plot, Hero(*case["hero"]), facts))
        for question, label in case["questions"]:
            ruling = host.rule(question, unfound=())
            right = ruling.text.lower() == f"{label}."
            results["right" if right else "wrong" if ruling.understood else "not understood"] += 1
    return results


if __name__ == "__main__":
    speed()
    cheap_strategies()
    host_calls()
    results = free_questions()
    for name, count in results.items():
        show(f"freely worded questions: {name}", f"{count} of {results.total()}")
