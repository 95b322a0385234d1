"""Streams the steps out of a Mind2Web file, one task in memory at a time."""

import codecs
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ijson
from lxml import etree

from agent_envs.core.errors import InputError
from agent_envs.envs.web import dom
from agent_envs.envs.web.browsing import ranker
from agent_envs.envs.web.browsing.step import CANDIDATES, HISTORY, OPERATIONS, Step

OFFICIAL_RANKER = "Mind2Web's score file"
NO_POSITIVE = "the recording marks no right element on its page"
RANKED_OUT = f"the right element is not among the ranker's {CANDIDATES} candidates"

Record = dict[str, Any]
Ranks = Mapping[str, Sequence[str]]

_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
# The parser's cost for one string grows with the number of reads that it spans, and pages are megabytes long.
_READ_BYTES = 4 * 2**20


def read_steps(path: Path, ranks: Ranks) -> Iterator[tuple[str, Step, str]]:
    """Each step's id, the step, and why it cannot be won ("" if it can)."""
    for number, task in enumerate(_tasks(path), 1):
        place = f"{path}, task {number}"
        for index, (action, history) in enumerate(_actions(task, place), 1):
            yield _step(task, action, history, ranks, f"{place}, step {index}")


def _tasks(path: Path) -> Iterator[Any]:
    """The items of a JSON list, or one JSON object after another."""
    try:
        with path.open("rb") as file:
            start = _skip_preamble(file, path)
            if start:
                prefix = "item" if start == b"[" else ""
                yield from ijson.items(file, prefix, multiple_values=True, use_float=True, buf_size=_READ_BYTES)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].partition("\\n")[0]
        raise InputError(f"{path} is not valid JSON in UTF-8, or is cut short ({cause}).") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _skip_preamble(file: io.BufferedReader, path: Path) -> bytes:
    """Move past a byte order mark and return the first character that is not blank."""
    head = file.peek()
    if head.startswith(b"PK"):
        raise InputError(f"{path} is a zip archive. Unzip it yourself and pass the JSON files.")
    if head.startswith(codecs.BOM_UTF8):
        file.seek(len(codecs.BOM_UTF8))
    return head.removeprefix(codecs.BOM_UTF8).lstrip()[:1]


def _field(record: Any, name: str, kind: type, place: str) -> Any:
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected a JSON object with {name!r}, found {type(record).__name__}.")
    if not isinstance(record.get(name), kind):
        raise InputError(f"{place}: {name!r} must be present and be {_KINDS[kind]}.")
    return record[name]


def _actions(task: Any, place: str) -> Iterator[tuple[Record, list[Any]]]:
    """A task's steps with what came before each. A record that is already one flattened step is its own action."""
    if isinstance(task, dict) and "previous_actions" in task:
        yield task, _field(task, "previous_actions", list, place)
        return
    actions, lines = _field(task, "actions", list, place), _field(task, "action_reprs", list, place)
    if len(lines) != len(actions):
        raise InputError(f"{place}: {len(actions)} actions but {len(lines)} action_reprs.")
    for index, action in enumerate(actions):
        yield action, lines[:index]


def _node_ids(action: Record, name: str, place: str) -> list[str]:
    candidates = _field(action, name, list, place)
    if not all(isinstance(one, dict) and isinstance(one.get(dom.NODE_ID), str | int) for one in candidates):
        raise InputError(f"{place}: each of {name!r} must be an object with a {dom.NODE_ID!r}.")
    return [str(candidate[dom.NODE_ID]) for candidate in candidates]


def _operation(action: Record, place: str) -> tuple[str, str]:
    operation = _field(action, "operation", dict, place)
    name = operation.get("op")
    if name not in OPERATIONS:
        raise InputError(f"{place}: 'op' must be one of {', '.join(OPERATIONS)}, not {name!r}.")
    # A reply's value is one line, and so is what it is compared with.
    return name, "" if name == "CLICK" else _field(operation, "value", str, place).partition("\n")[0].strip()


def _step(task: Record, action: Record, history: list[Any], ranks: Ranks, place: str) -> tuple[str, Step, str]:
    annotation_id, goal = _field(task, "annotation_id", str, place), _field(task, "confirmed_task", str, place)
    step_id = f"{annotation_id}_{_field(action, 'action_uid', str, place)}"
    xml = _field(action, "cleaned_html", str, place)
    try:
        elements = dom.by_node_id(dom.parse(xml))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{place}: 'cleaned_html' is not well-formed XML ({error.msg}).") from error
    history = list(map(str, history))
    positives = _node_ids(action, "pos_candidates", place)
    listed = positives + _node_ids(action, "neg_candidates", place)
    on_page = dict.fromkeys(node_id for node_id in listed if node_id in elements)
    scored = step_id in ranks
    kept = ranks[step_id] if scored else ranker.rank(elements, on_page, goal, history)[:CANDIDATES]
    candidates = [node_id for node_id in on_page if node_id in kept]
    kept_positives = [node_id for node_id in candidates if node_id in positives]
    tags = {name: str(task[name]) for name in ("website", "domain") if task.get(name)}
    tags |= {"cluster": annotation_id, "ranker": OFFICIAL_RANKER if scored else ranker.NAME}
    step = Step(goal, history[-HISTORY:], xml, candidates, kept_positives, *_operation(action, place), tags)
    if kept_positives:
        return step_id, step, ""
    return step_id, step, RANKED_OUT if any(node_id in on_page for node_id in positives) else NO_POSITIVE
