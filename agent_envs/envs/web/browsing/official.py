"""Mind2Web's files, and the samples that this library draws from them."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from agent_envs.core.data import DataFile
from agent_envs.core.errors import InputError, SetupError

SAMPLE_SIZE = 100

_HUB = "https://huggingface.co/datasets/osunlp/Mind2Web/resolve/main"
_DEV_SHA256 = "182542d7947b3fa9e90fc57a3d82d4d8f2997ca5a06664217720d7a78a956e33"
_TEST_SETS = ("test_task", "test_website", "test_domain")

DEV = DataFile("mind2web/data/train/train_10.json", f"{_HUB}/data/train/train_10.json", _DEV_SHA256)
TRAIN = tuple(
    DataFile(
        f"mind2web/data/train/train_{shard}.json",
        f"{_HUB}/data/train/train_{shard}.json",
        note="The train split uses whichever of train_0.json to train_9.json are there.",
    )
    for shard in range(10)
)
TEST = DataFile(
    "mind2web/data/test_domain",
    f"{_HUB}/test.zip",
    note="It is a folder of that archive, which you unzip yourself with the password in the README of "
    "https://github.com/OSU-NLP-Group/Mind2Web. Its authors ask that you neither share it nor train on it.",
)
SCORES = DataFile(
    "mind2web/scores_all_data.pkl",
    f"{_HUB}/scores_all_data.pkl",
    note="It is optional: without it, a lexical ranker picks the candidates.",
)


def split_files(split: str) -> list[Path]:
    if split == "train":
        return [shard.location for shard in TRAIN if shard.location.exists()] or [TRAIN[0].fetch()]
    if split == "dev":
        return [DEV.fetch()]
    files = json_files(TEST.fetch())
    if not files:
        raise SetupError(f"{TEST.location} holds no JSON files. Get them from {TEST.url}. {TEST.note}")
    return files


def json_files(path: Path) -> list[Path]:
    """A file, or the JSON files of a folder."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix in (".json", ".jsonl") and file.name[0] != ".")


def refuse_test_files(files: Collection[Path]) -> None:
    for file in files:
        if file.name.startswith(_TEST_SETS):
            raise InputError(f"{file} is part of Mind2Web's test set, whose authors ask that nobody train on it.")


def sample(step_ids: Collection[str]) -> list[str]:
    """A fixed sample: the steps whose ids have the lowest SHA-256."""
    return sorted(step_ids, key=lambda step_id: hashlib.sha256(step_id.encode()).digest())[:SAMPLE_SIZE]
