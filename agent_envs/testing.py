"""The contract suite that every environment passes, ours and yours.

`check_text_env("my/Env-v0")` runs all of it. `CHECKS` lists the parts, for parametrising a test.
"""

import copy
import json
import multiprocessing
import pickle
import random
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from statistics import fmean
from typing import Any, cast

import cloudpickle
import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

from agent_envs.core.actions import Call
from agent_envs.core.env import GIVE_UP, Info, TextEnv

HOSTILE_REPLIES = (
    "",
    " \n",
    "\0",
    "海龟汤 🐢",
    "\ud800",
    "<think>",
    "{" * 5000,
    "[" * 5000,
    "%s {0} $(x)",
    "x" * 2_000_000,
)
_INFO_TYPES = {"task_id": str, "round": int, "score": float, "success": bool, "rejected": str, "finish_reason": str}

Env = gym.Env[str, str]
Transcript = list[tuple[str, str, float, Info]]


def core(env: Env) -> TextEnv[Any]:
    """The environment under its wrappers."""
    return cast(TextEnv[Any], env.unwrapped)


def _make(env_id: str, options: dict[str, Any]) -> Env:
    return gym.make(env_id, **options)


def play_out(env: Env, next_reply: Callable[[], str]) -> Transcript:
    """Finish the running episode, checking each step. Returns (reply, observation, reward, info) for each."""
    transcript: Transcript = []
    score = core(env).score
    while True:
        reply = next_reply()
        observation, reward, terminated, truncated, info = env.step(reply)
        transcript.append((reply, observation, float(reward), info))
        score += float(reward)
        assert type(observation) is str and type(reward) is float, "an observation is a str and a reward a float"
        observation.encode()
        for key, kind in _INFO_TYPES.items():
            assert type(info[key]) is kind, f"info[{key!r}] must be a {kind.__name__}"
        assert all(type(action) is str for action in info.get("available_actions", ()))
        assert not (terminated and truncated)
        assert bool(info["finish_reason"]) == (terminated or truncated)
        if terminated or truncated:
            assert 0.0 <= info["score"] <= 1.0, f"score {info['score']} in {info['task_id']}"
            assert abs(score - info["score"]) < 1e-9, "rewards must add up to the score"
            assert all(type(value) is float for value in info["metrics"].values())
            assert all(type(value) is str for value in info["tags"].values())
            return transcript


def play(env: Env, policy: str = "reference", **reset: Any) -> Transcript:
    """One whole episode of the `reference` or `random` policy. The first entry is the reset."""
    observation, info = env.reset(**reset)
    return [("", observation, 0.0, info), *play_out(env, getattr(core(env), f"{policy}_reply"))]


def check_gymnasium(env_id: str, **options: Any) -> None:
    """Gymnasium's own checker passes without a warning, and a spec rebuilds the environment."""
    with gym.make(env_id, **options) as env, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(env.unwrapped, skip_render_check=True)
        assert env.spec is not None
        with gym.make(env.spec) as rebuilt:
            assert rebuilt.reset(seed=3) == env.reset(seed=3)


def check_options(env_id: str, **options: Any) -> None:
    """The common options do what they say, and a misspelt one raises."""
    for wrong in ({"spilt": "test"}, {"split": "nonesuch"}, {"level": 6}, {"rules": "x"}, {"max_rounds": 0}):
        try:
            _make(env_id, options | wrong).close()
        except (TypeError, ValueError):
            continue
        raise AssertionError(f"{wrong} was accepted")
    with gym.make(env_id, **options, instructions="Our words.", render_mode="ansi", max_rounds=1) as env:
        observation, _ = env.reset(seed=0)
        assert observation.startswith("Our words.") and env.render() == observation
        _, _, terminated, _, info = env.step("")
        assert terminated and info["rejected"], "a rejected reply on the last round terminates"


def check_reference(env_id: str, *, episodes: int = 10, reference_score: float = 1.0, **options: Any) -> None:
    """The reference solves both generated splits in both protocols, and is never rejected."""
    for split in ("generated", "generated-test"):
        for protocol in ("text", "tools"):
            with _make(env_id, options | {"split": split, "protocol": protocol}) as env:
                scores = []
                for seed in range(episodes):
                    transcript = play(env, seed=seed, options={"level": seed % 5 + 1})
                    assert transcript[0][1].startswith(core(env).instructions)
                    assert not any(info["rejected"] for *_, info in transcript), transcript[-1]
                    scores.append(transcript[-1][3]["score"])
                assert fmean(scores) >= reference_score - 1e-9, f"{split}, {protocol}: {scores}"


def check_random(env_id: str, *, episodes: int = 40, chance: float = 0.15, **options: Any) -> None:
    """Random replies are well formed and score no more than chance."""
    scores: list[float] = []
    for protocol in ("text", "tools"):
        with _make(env_id, options | {"protocol": protocol}) as env:
            for _ in range(episodes // 2):
                transcript = play(env, "random", seed=len(scores))
                assert not any(info["rejected"] == "invalid_format" for *_, info in transcript), transcript[-1]
                scores.append(transcript[-1][3]["score"])
    assert fmean(scores) <= chance, f"random play scores {fmean(scores):.2f}"


def check_splits(env_id: str, **options: Any) -> None:
    """The test list is fixed, and a task id picks its task again."""
    with _make(env_id, options | {"split": "generated-test"}) as env:
        ids = core(env).task_ids
        assert len(set(ids)) == 200
        assert env.reset(options={"task_id": ids[7]})[1]["task_id"] == ids[7]
    with gym.make(env_id, **options) as env:
        first = play(env, seed=11)
        assert play(env, seed=12, options={"task_id": first[0][3]["task_id"]}) == first


def _episodes(pickled_spec: bytes) -> list[Transcript]:
    with closing(gym.make(pickle.loads(pickled_spec))) as env:
        return [play(env, policy, seed=seed) for seed in (1, 2) for policy in ("reference", "random")]


def check_determinism(env_id: str, **options: Any) -> None:
    """Whole episodes are the same in a fresh process, and leave the global generators alone."""
    with gym.make(env_id, **options) as env:
        spec = cloudpickle.dumps(env.spec)
    before = random.getstate(), repr(np.random.get_state())
    here = _episodes(spec)
    assert before == (random.getstate(), repr(np.random.get_state())), "a global generator was used"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(_episodes, spec).result() == here


def check_forking(env_id: str, **options: Any) -> None:
    """A fork plays on as the original would, and acting in one leaves the original alone."""
    with gym.make(env_id, **options) as env:
        for seed in range(3):
            whole = play(env, seed=seed)
            middle = len(whole) // 2
            env.reset(seed=seed)
            for reply, *_ in whole[1:middle]:
                env.step(reply)
            with copy.deepcopy(env) as stray:
                play_out(stray, core(stray).random_reply)
            with copy.deepcopy(env) as fork:
                assert play_out(fork, core(fork).reference_reply) == whole[middle:]
            assert play_out(env, core(env).reference_reply) == whole[middle:]


def check_hostile_replies(env_id: str, **options: Any) -> None:
    """Any string, as a reply or as an argument, gives an ordinary step."""
    for protocol in ("text", "tools"):
        for rules in ("corrected", "paper"):
            with _make(env_id, options | {"protocol": protocol, "rules": rules}) as env:
                env.reset(seed=0)
                actions = [action for action in core(env).grammar.actions.values() if action.params]
                for text in HOSTILE_REPLIES:
                    calls = [Call(action.name, {param.name: text for param in action.params}) for action in actions]
                    for reply in (text, *map(core(env).write, calls)):
                        if not core(env).running:
                            env.reset(seed=0)
                        observation, *_ = env.step(reply)
                        assert len(observation.encode()) < 1_000_000, "an observation must not repeat a long reply"


def check_reply_styles(env_id: str, **options: Any) -> None:
    """Reasoning blocks, CRLF and tool-call tags change nothing, and `give_up` ends the episode."""
    styles: dict[str, Callable[[str], str]] = {
        "text": lambda reply: f"<think>\nAction: {GIVE_UP}\n</think>\n{reply}\n".replace("\n", "\r\n"),
        "tools": lambda reply: f"Hmm.</think>I will do this.\n<tool_call>\n{reply}\n</tool_call>",
    }
    for protocol, style in styles.items():
        with _make(env_id, options | {"protocol": protocol}) as env:
            plain = play(env, seed=4)
            env.reset(seed=4)
            assert [env.step(style(reply))[0] for reply, *_ in plain[1:]] == [step[1] for step in plain[1:]]
            env.reset(seed=4)
            _, _, terminated, _, info = env.step(core(env).write(Call(GIVE_UP, {})))
            assert terminated and info["finish_reason"] == "complete" and not info["success"]
            assert GIVE_UP in json.dumps(core(env).tools)


def check_threads(env_id: str, **options: Any) -> None:
    """An environment made in a thread that has ended plays in another."""
    with ThreadPoolExecutor(1) as pool:
        env = pool.submit(gym.make, env_id, **options).result()
        pool.submit(env.reset, seed=5).result()
    with env:
        assert play_out(env, core(env).reference_reply) == play(env, seed=5)[1:]


def check_vectors(env_id: str, **options: Any) -> None:
    """`gym.make_vec` returns the true observations in both modes."""
    with gym.make(env_id, **options) as env:
        expected = [play(env, seed=seed) for seed in (0, 1)]
    for mode in ("sync", "async"):
        vector = gym.make_vec(env_id, 2, vectorization_mode=mode, **options)
        try:
            assert list(vector.reset(seed=0)[0]) == [episode[0][1] for episode in expected]
            assert list(vector.step([episode[1][0] for episode in expected])[0]) == [ep[1][1] for ep in expected]
        finally:
            vector.close()


CHECKS: tuple[Callable[..., None], ...] = (
    check_gymnasium,
    check_options,
    check_reference,
    check_random,
    check_splits,
    check_determinism,
    check_forking,
    check_hostile_replies,
    check_reply_styles,
    check_threads,
    check_vectors,
)


def run_check(check: Callable[..., None], env_id: str, **options: Any) -> None:
    """Run one check, with the score thresholds that the environment declares in its `metadata`."""
    with gym.make(env_id, **options) as env:
        declared = {name: env.metadata[name] for name in check.__kwdefaults__ or () if name in env.metadata}
    check(env_id, **declared, **options)


def check_text_env(env_id: str, **options: Any) -> None:
    """Raise `AssertionError` unless the registered environment keeps the step contract.

    An environment whose reference cannot always win, or whose chance level is above 0.15, states
    `metadata["reference_score"]` or `metadata["chance"]`.
    """
    for check in CHECKS:
        run_check(check, env_id, **options)
