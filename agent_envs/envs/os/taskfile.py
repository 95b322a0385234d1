"""Reads AgentBench's task file format."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from agent_envs.core.data import DataFile, file_hash
from agent_envs.core.errors import InputError
from agent_envs.core.files import read_records
from agent_envs.envs.os.checkers import Checker
from agent_envs.envs.os.grading import Checks, Match
from agent_envs.envs.os.task import HOME, Grader, Script, Task

#: How the SHA-256 of each of upstream's stock checkers starts. A user's own file of the same name is run as a script.
_STOCK_CHECKERS = {
    "integer-match": ("1f1fd1b345817943", "9717a8a15f466f93"),
    "string-match": ("c0afd9384f5c2e49",),
    "size-match": ("b0d6ed977b4802f0",),
    "containing": ("107c1f4a40657022",),
    "in": ("35325fb698f3c8d2",),
}


@dataclass(frozen=True)
class TaskReader:
    """Turns records into tasks. `locate` finds a script file by its name in the record."""

    locate: Callable[[str], Path | DataFile | None]
    paper: bool
    directory: str

    def read(self, path: Path, prefix: str = "") -> Iterator[tuple[str, Task]]:
        """The tasks of a file, under upstream's ids."""
        for index, (place, record) in enumerate(read_records(path)):
            try:
                yield f"{prefix}{path.stem}-{index:05}", self._task(record)
            except InputError as error:
                raise InputError(f"{place}: {error}") from error

    def _task(self, record: dict[str, Any]) -> Task:
        description, evaluation = record.get("description"), record.get("evaluation")
        if not isinstance(description, str) or not description.strip():
            raise InputError('"description" must be the text of the task.')
        if not isinstance(evaluation, dict):
            raise InputError('"evaluation" must be an object with "match" or "check".')
        create = record.get("create") or {}
        if not isinstance(create, dict | list):
            raise InputError('"create" must be an object, such as {"init": "touch notes.txt"}.')
        init = _as_list(create.get("init")) if isinstance(create, dict) else []
        example = self._optional_script(evaluation.get("example"))
        return Task(
            description,
            self._grader(evaluation, example),
            solution=(example,) if example else (),
            init=tuple(map(self._script, init)),
            start=self._optional_script(record.get("start")),
            directory=self.directory,
        )

    def _grader(self, evaluation: dict[str, Any], example: Script | None) -> Grader:
        if "match" in evaluation:
            return _match(evaluation["match"])
        raw_steps = _as_list(evaluation.get("check"))
        if not raw_steps:
            raise InputError('"evaluation" needs "match" or "check".')
        if None in raw_steps and example is None:
            raise InputError('null in "check" stands for "example", which is missing.')
        reference = example if raw_steps[0] is None else None
        steps = tuple(example if raw is None and example else self._step(raw) for raw in raw_steps[bool(reference) :])
        if not steps or (isinstance(steps[0], Checker) and reference is None):
            raise InputError('"check" must give a key and then compare it, as in [null, {"file": "check/in.py"}].')
        return Checks(steps, reference, bool(evaluation.get("key_after_acting")), self.paper)

    def _step(self, raw: Any) -> Script | Checker:
        name = raw.get("file") if isinstance(raw, dict) else None
        if isinstance(name, str) and name.endswith(".py") and (stem := PurePosixPath(name).stem) in _STOCK_CHECKERS:
            found = self.locate(name)
            if not isinstance(found, Path) or file_hash(found).startswith(_STOCK_CHECKERS[stem]):
                return Checker(stem, self.paper)
        return self._script(raw)

    def _optional_script(self, raw: Any) -> Script | None:
        return None if raw is None else self._script(raw)

    def _script(self, raw: Any) -> Script:
        if isinstance(raw, str):
            raw = {"code": raw}
        source = raw.get("file", raw.get("code")) if isinstance(raw, dict) else None
        if not isinstance(source, str) or "\0" in source:
            raise InputError('a script must be text, or an object with "code" or "file".')
        language = raw.get("language", "bash")
        if language not in ("bash", "python"):
            raise InputError(f'a script\'s "language" must be "bash" or "python", not {language!r}.')
        if "file" not in raw:
            return Script(source, language)
        if (found := self.locate(source)) is None:
            raise InputError(f"the script {source!r} was not found. Give its path from the task file's folder.")
        return Script(found, language)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _match(raw: Any) -> Match:
    raw = raw if isinstance(raw, dict) else {"answer": raw}
    expected = raw.get("answer", raw.get("regex"))
    if type(expected) not in (str, int):
        raise InputError('"match" must be text, or an object with "answer" or "regex".')
    match = Match(str(expected), "answer" not in raw, bool(raw.get("strip", True)))
    if match.regex:
        try:
            re.compile(match.expected)
        except re.error as error:
            raise InputError(f'"regex" is not a regular expression ({error}).') from error
    return match


def task_directory(paper: bool) -> str:
    """Where scripts run and the shell starts."""
    return "/" if paper else HOME


def read_own_tasks(path: Path, paper: bool) -> dict[str, Task]:
    """The tasks in a user's file, or in each .json and .jsonl file of a folder."""
    files = sorted(file for file in path.iterdir() if file.suffix in (".json", ".jsonl")) if path.is_dir() else [path]
    tasks: dict[str, Task] = {}
    for file in files:
        for task_id, task in TaskReader(_script_finder(file), paper, task_directory(paper)).read(file):
            if tasks.setdefault(task_id, task) is not task:
                raise InputError(f"Two files in {path} are named {file.stem}, so their tasks would share ids.")
    return tasks


def _script_finder(task_file: Path) -> Callable[[str], Path | None]:
    """Scripts lie beside the task file, or where upstream keeps those of data/NAME.json and data/GROUP/NAME.json."""
    folder = task_file.resolve().parent
    folders = (
        folder,
        folder / "scripts",
        folder.parent / "scripts" / task_file.stem,
        folder.parent.parent / "scripts" / folder.name,
    )
    return lambda name: next((folder / name for folder in folders if (folder / name).is_file()), None)
