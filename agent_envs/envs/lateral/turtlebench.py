"""Scores a host on TurtleBench: real players' guesses, labelled by people."""

import gzip
import json
import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from agent_envs.core.chat import ChatFunction, ask, policy_name
from agent_envs.core.data import DataFile
from agent_envs.core.env import Check
from agent_envs.core.errors import InputError
from agent_envs.core.files import read_json, read_text
from agent_envs.envs.lateral.judging import answer_messages, spoken_text
from agent_envs.envs.lateral.puzzle import Puzzle, Verdict
from agent_envs.envs.lateral.verdicts import read_verdict
from agent_envs.envs.lateral.wording import ENGLISH

_SOURCE = "https://raw.githubusercontent.com/mazzzystar/TurtleBench/6547a5f0cb7097292b900b256d5e824a280acd33"
STORIES = DataFile(
    "turtlebench/stories.json",
    f"{_SOURCE}/data/en/stories.json",
    "3424df9cab82d38b628ba76356e60660ff396632238fd43c8292572333ed4568",
    "To score a host on a file of your own, add --set guesses=FILE.",
)
CASES = DataFile(
    "turtlebench/cases.list",
    f"{_SOURCE}/data/en/cases.list",
    "cb6ceded77b38e62acbbf28ddb11cbcaa79ee98b5ad341c482a3be44d2685e10",
)

_LABELS = {"Correct": Verdict.YES, "Incorrect": Verdict.NO, "Unknown": Verdict.IRRELEVANT}
_PARALLEL_CALLS = 16
_Z_95 = 1.96


class LabelledGuess(NamedTuple):
    """A guess about a puzzle, and the right answer to it."""

    puzzle: Puzzle
    text: str
    label: Verdict


def published_guesses() -> list[LabelledGuess]:
    """TurtleBench's 1,532 English guesses."""
    puzzles = {story["title"]: Puzzle(story["surface"], story["bottom"], ()) for story in read_json(STORIES.fetch())}
    cases = (line.split("\t|\t") for line in read_text(CASES.fetch()).splitlines())
    return [LabelledGuess(puzzles[title], text, _LABELS[label]) for text, title, label in cases]


def read_guesses(path: Path) -> list[LabelledGuess]:
    """JSON lines, gzipped or not, each with `story`, `answer` and `guesses` as `[text, label]` pairs."""
    try:
        text = gzip.decompress(path.read_bytes()).decode("utf-8-sig") if path.suffix == ".gz" else read_text(path)
        guesses = [
            LabelledGuess(Puzzle(record["story"], record["answer"], ()), guess, _LABELS[label])
            for record in map(json.loads, filter(str.strip, text.split("\n")))
            for guess, label in record["guesses"]
        ]
    except (EOFError, KeyError, OSError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read guesses from {path} ({type(error).__name__}: {error}). Each line must be a JSON object with "
            f"story, answer and guesses, a list of [text, label] with the labels {', '.join(_LABELS)}."
        ) from error
    if not guesses:
        raise InputError(f"{path} holds no guesses.")
    return guesses


def score_host(host: ChatFunction, guesses: list[LabelledGuess], limit: int | None = None) -> list[Check]:
    """The host's agreement with the labels, with the prompt that it gets in play. `limit` takes a fixed sample."""
    if limit is not None and limit < len(guesses):
        guesses = random.Random(0).sample(guesses, limit)

    def judge(guess: LabelledGuess) -> Verdict | None:
        return read_verdict(spoken_text(ask(host, answer_messages(guess.puzzle, ENGLISH, guess.text), "host").text))

    with ThreadPoolExecutor(_PARALLEL_CALLS) as pool:
        replies = list(pool.map(judge, guesses))
    verdicts = [reply or Verdict.IRRELEVANT for reply in replies]
    labels = [guess.label for guess in guesses]
    unread = replies.count(None)
    return [
        Check("host replies", not unread, f"{policy_name(host)}: {unread} of {len(guesses):,} had no verdict"),
        _agreement("host: yes, no or irrelevant", list(verdicts), list(labels)),
        _agreement(
            "host: yes against the rest",
            [verdict is Verdict.YES for verdict in verdicts],
            [label is Verdict.YES for label in labels],
        ),
    ]


def _agreement(name: str, answers: list[object], labels: list[object]) -> Check:
    """Passes if the host makes a third fewer errors than always giving the commonest label, and not by chance."""
    accuracy = fmean(answer == label for answer, label in zip(answers, labels, strict=True))
    majority = max(Counter(labels).values()) / len(labels)
    margin = _Z_95 * math.sqrt(majority * (1 - majority) / len(labels))
    fit = accuracy > majority + max(margin, (1 - majority) / 3)
    detail = f"{accuracy:.1%} of {len(labels):,} guesses; majority baseline {majority:.1%}"
    return Check(name, fit, detail if fit else f"{detail}. Not fit to judge.")
