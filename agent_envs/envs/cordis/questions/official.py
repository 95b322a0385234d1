"""The authors' release, and users' files in its format."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from agent_envs.core.data import DataFile, fingerprint
from agent_envs.core.errors import InputError, Rejected
from agent_envs.core.options import one_of
from agent_envs.envs.cordis.questions.answers import checked
from agent_envs.envs.cordis.questions.question import PREDICTION, RECONFIGURATION, TASK_TYPES, Question, answer_type
from agent_envs.envs.cordis.records import Record, native_system, read_tasks, whole_number

RELEASE = DataFile(
    "cordisbench/release-v2.0.1.jsonl.gz",
    "https://github.com/sileod/cordis-bench",
    note="Its README says how to install it; then run: "
    "cordis-bench generate --version 2 --seed 0 --output release-v2.0.1.jsonl && gzip release-v2.0.1.jsonl",
)

_NUMBERED_LINE = re.compile(r"^ *\d+\. (\S+)$", re.MULTILINE)


def load_release() -> Mapping[str, Question]:
    path = RELEASE.fetch()
    return _load_once(path, fingerprint([path]))


@lru_cache(maxsize=1)
def _load_once(path: Path, version: str) -> Mapping[str, Question]:
    return read_tasks(path, question_from_record)


def question_from_record(record: Record) -> Question:
    setting, family = TASK_TYPES[one_of("task_type", record["task_type"], TASK_TYPES)]
    prompt, gold, metadata = record["prompt"], record["answer"], record.get("metadata") or {}
    if not isinstance(prompt, str) or not prompt.strip():
        raise InputError("prompt must be text.")
    try:
        gold = checked(json.loads(gold) if isinstance(gold, str) else gold, answer_type(family))
    except json.JSONDecodeError as error:
        raise InputError(f"answer is not valid JSON ({error.msg}).") from error
    except Rejected as rejection:
        raise InputError(rejection.reason) from None
    cluster = str(metadata.get("latent_group_id", record["id"]))
    size = whole_number("semantic_size", metadata.get("semantic_size") or 0)
    question = Question(setting, family, size, cluster, prompt, gold)
    if family == PREDICTION:
        if not gold or None in gold:
            raise InputError("The answer of a prediction must be a list of one or more integers.")
        return question._replace(observables=tuple(_NUMBERED_LINE.findall(prompt)[-len(gold) :]))
    if family == RECONFIGURATION:
        return question._replace(listed=native_system(record["oracle"]["spec"]))
    return question
