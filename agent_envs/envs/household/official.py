"""ALFWorld's games, AgentBench's lists of them, and users' own game files."""

import os
import zipfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from agent_envs.core.data import DataFile, agentbench_file, build_once, data_dir, data_hashes, file_hash, fingerprint
from agent_envs.core.errors import InputError, SetupError
from agent_envs.core.files import read_json
from agent_envs.core.lazy import LazyTasks
from agent_envs.core.text import excerpt
from agent_envs.envs.household.game import Game
from agent_envs.envs.household.problem import read_game

RELEASE = "json_2.1.1"
SPLITS = ("train", "dev", "test", "valid_seen", "valid_unseen")

_ARCHIVE = f"{RELEASE}_tw-pddl.zip"
_ARCHIVE_URL = f"https://github.com/alfworld/alfworld/releases/download/0.2.2/{_ARCHIVE}"
_ARCHIVE_SHA256 = "d376c4bbb097c068528a2a9805e358e4cd14bc75c4d68a24e5141aebd234ef67"

LISTS = {
    "test": agentbench_file(
        "data/alfworld/standard.json", "4c576333113019a65fef8e0648031a54dd5f75165686e7f3d4e3cfe98e0781df"
    ),
    "dev": agentbench_file(
        "data/alfworld/dev.json", "20b8f28be96aa2c011edd5a43653c5ee8089d51442e42cc8f361ce9866cc6ce0"
    ),
}

_SUFFIX = ".tw-pddl"
_TEXTS = ("pddl_domain", "grammar", "pddl_problem")


class _ReleaseFolder(DataFile):
    """A folder of the release: unpacked in the data folder, or else inside the archive."""

    @property
    def location(self) -> Path:
        unpacked = super().location
        return unpacked if unpacked.is_dir() else data_dir() / "alfworld" / _ARCHIVE


def _release_folder(part: str) -> DataFile:
    return _ReleaseFolder(f"alfworld/{part}", _ARCHIVE_URL, _ARCHIVE_SHA256, "The unpacked folder serves as well.")


FILES = (*(_release_folder(f"{RELEASE}/{split}") for split in SPLITS if split not in LISTS), *LISTS.values())


def _games(folder: Path, paths: list[str]) -> Mapping[str, Game]:
    return LazyTasks({path: path for path in paths}, lambda path: load_game(folder / path))


def load_game(path: Path) -> Game:
    """The game in a game.tw-pddl file."""
    record = _read_record(path)
    try:
        return read_game(*(record[key] for key in _TEXTS))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def load_split(split: str) -> Mapping[str, Game]:
    """The games of an official split, by their paths from the release's folder on."""
    part = _part(split)
    root = _root(part)
    if split not in LISTS:
        return _games(root, _playable_official(root, part))
    games = _listed(LISTS[split].fetch())
    if missing := _first_missing(root, games):
        raise SetupError(f"{root / missing} is missing. Unpack {_ARCHIVE_URL} into {root}.")
    return _games(root, games)


def split_hashes(split: str) -> dict[str, str]:
    """The hashes of the files behind an official split."""
    part = _part(split)
    return {f"alfworld/{part}": file_hash(_root(part) / part)} | data_hashes([LISTS[split]] if split in LISTS else [])


def load_own(path: Path) -> Mapping[str, Game]:
    """A folder of games, one game, or a list of games in AgentBench's format."""
    if path.is_dir():
        if games := _playable(path, path):
            return _games(path, games)
        raise InputError(f'{path} holds no {_SUFFIX} file with "solvable": true and one of the six types of task.')
    value = read_json(path)
    if path.suffix == _SUFFIX or (isinstance(value, dict) and value.keys() & set(_TEXTS)):
        if _read_record(path).get("solvable") is False:
            raise InputError(f"{path} is marked as not solvable.")
        return _games(path.parent, [path.name])
    games = _listed(path)
    root = path.parent
    if games and games[0].startswith(f"{RELEASE}/") and not (root / RELEASE).is_dir():
        root = _root("/".join(games[0].split("/")[:2]))
    if missing := _first_missing(root, games):
        raise InputError(f"{path} lists {excerpt(missing, 200)!r}, which is not in {root}.")
    return _games(root, games)


def _first_missing(root: Path, games: list[str]) -> str | None:
    return next((game for game in games if not os.path.isfile(root / game)), None)


def _part(split: str) -> str:
    return f"{RELEASE}/{'valid_unseen' if split in LISTS else split}"


def _root(part: str) -> Path:
    """The folder that holds this part of the release: the data folder, or else a copy unpacked into the cache."""
    archive = _release_folder(part).fetch()
    if archive.is_dir():
        return data_dir() / "alfworld"

    def unpack(folder: Path) -> None:
        try:
            with zipfile.ZipFile(archive) as games:
                members = [name for name in games.namelist() if name.startswith(f"{part}/")]
                games.extractall(folder, members)
        except zipfile.BadZipFile as error:
            raise SetupError(f"{archive} is damaged ({error}). Delete it so that it is fetched again.") from error
        if not members:
            raise SetupError(f"{archive} has no folder {part}. Delete it so that it is fetched again.")

    return build_once(f"alfworld/{fingerprint([archive])}-{Path(part).name}", unpack)


def _listed(path: Path) -> list[str]:
    groups = read_json(path)
    if isinstance(groups, dict) and all(isinstance(group, list) for group in groups.values()):
        games = [game for group in groups.values() for game in group]
        if all(game and isinstance(game, str) for game in games):
            return games
    raise InputError(f"{path} is neither a game nor a JSON object that maps types of task to lists of game files.")


@lru_cache(maxsize=8)
def _playable_official(root: Path, part: str) -> list[str]:
    return _playable(root, root / part)


def _playable(root: Path, folder: Path) -> list[str]:
    """The games in a folder that ALFWorld itself would use, by their paths below `root`."""
    paths = sorted(file.relative_to(root).as_posix() for file in folder.rglob(f"[!.]*{_SUFFIX}"))
    return [
        path
        for path in paths
        if "movable" not in path and "Sliced" not in path and _read_record(root / path).get("solvable")
    ]


def _read_record(path: Path) -> dict[str, Any]:
    record = read_json(path)
    for key in _TEXTS:
        if not isinstance(record, dict) or not isinstance(record.get(key), str):
            raise InputError(f"{path} is not an ALFWorld game: it has no text under {key!r}.")
    return dict(record)
