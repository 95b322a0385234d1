"""Speed of browser/Live-v0: `python -m benchmarks.live [--peer-python PATH]`.

PATH is a Python that has browsergym-miniwob. It plays the same MiniWoB problems with the same actions in the same
Chromium, once with its defaults and once with its built-in pauses switched off.
"""

import argparse
import functools
import importlib.util
import json
import logging
import re
import subprocess
import time
from pathlib import Path

import gymnasium as gym
import numpy as np

from benchmarks.timing import Stopwatch, duration, fresh_seeds, show

ENV_ID = "browser/Live-v0"
PAGES = ("click-test-2", "click-checkboxes", "choose-list", "enter-text", "enter-password", "login-user")
GENERATED_EPISODES = 20
PEER_VERBS = {"click": "click", "type": "fill", "select": "select_option"}
PEER_SETTINGS = {"defaults": {}, "no pauses": {"pre_observation_delay": 0, "slow_mo": 0}}


class Tally:
    def __init__(self) -> None:
        self.resets, self.steps, self.solved = Stopwatch(), Stopwatch(), 0

    def report(self, name: str) -> float:
        """Print the figures, and return the steps a second."""
        steps, episodes = len(self.steps.samples), len(self.resets.samples)
        with_resets = steps / (sum(self.steps.samples) + sum(self.resets.samples))
        note = f"{with_resets:.1f} with resets of {duration(self.resets.mean)}; {self.solved} of {episodes} solved"
        show(f"{name}: steps a second", f"{1 / self.steps.mean:.1f}", note)
        return 1 / self.steps.mean


def play(env: gym.Env, tally: Tally, **reset: object) -> list[tuple[str, str, int, list[str]]]:
    """Play the reference. Returns each action's name, its element as a tag and an index among those, and its text."""
    core, actions = env.unwrapped, []
    observation, _ = tally.resets.time(env.reset, **reset)
    while core.running:
        reply = core.reference_reply()
        name, arguments = core.read(reply)
        if "id" in arguments:
            number, *texts = arguments.values()
            tag = re.search(rf"<(\w+) id={number}\b", observation)[1]
            actions.append((name, tag, re.findall(rf"<{tag} id=(\d+)", observation).index(str(number)), texts))
        observation, *_ = tally.steps.time(env.step, reply)
    tally.solved += core.success
    return actions


def play_peer(plan: dict) -> None:
    """Runs in the peer's Python, and prints its rates as the last line."""
    import browsergym.miniwob  # noqa: F401
    from playwright.sync_api import BrowserType

    # BrowserGym starts a second browser for its chat window, and has no option for that one's program.
    BrowserType.launch = functools.partialmethod(BrowserType.launch, executable_path=plan["chromium"])
    logging.disable(logging.WARNING)
    rates = {}
    for setting, options in PEER_SETTINGS.items():
        tally = Tally()
        for page, seed, actions in plan["episodes"]:
            with gym.make(f"browsergym/miniwob.{page}", task_kwargs={"base_url": plan["pages"]}, **options) as env:
                tally.resets.time(env.reset, seed=seed)
                for name, tag, index, texts in actions:
                    bid = env.unwrapped.page.locator(f"#area {tag}").nth(index).get_attribute("bid")
                    arguments = ", ".join(map(repr, (bid, *texts)))
                    _, reward, *_ = tally.steps.time(env.step, f"{PEER_VERBS[name]}({arguments})")
                tally.solved += reward > 0
        rates[setting] = tally.report(f"BrowserGym, {setting}")
    print(json.dumps(rates))


def problem_seed(seed: int) -> int:
    """The seed that BrowserGym gives the page when it is reset with `seed`."""
    return np.random.RandomState(seed).randint(0, 1_000_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python")
    parser.add_argument("--as-peer", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        play_peer(json.loads(arguments.as_peer))
        return
    from agent_envs.envs.web.live.browser import find_chromium

    seeds, tally, start = fresh_seeds(), Tally(), time.perf_counter()
    with gym.make(ENV_ID) as env:
        env.reset(seed=next(seeds))
        show("gym.make to the first observation", duration(time.perf_counter() - start), str(find_chromium()))
        for _ in range(GENERATED_EPISODES):
            play(env, tally, seed=next(seeds))
    tally.report("generated")
    tally, episodes = Tally(), []
    with gym.make(ENV_ID, split="miniwob") as env:
        for page, seed in zip(PAGES, (seed % 2**32 for seed in seeds), strict=False):
            episodes.append((page, seed, play(env, tally, options={"task_id": f"{page}/{problem_seed(seed)}"})))
    ours = tally.report("MiniWoB")
    if arguments.peer_python:
        pages = Path(importlib.util.find_spec("miniwob").origin).with_name("html") / "miniwob"
        plan = {"chromium": find_chromium(), "pages": f"{pages.as_uri()}/", "episodes": episodes}
        command = [arguments.peer_python, "-m", "benchmarks.live", "--as-peer", json.dumps(plan)]
        *lines, rates = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        print(*lines, sep="\n")
        for setting, rate in json.loads(rates).items():
            show(f"MiniWoB against BrowserGym, {setting}", f"{ours / rate:.1f} times")


if __name__ == "__main__":
    main()
