"""AgentBench's questions and Freebase's ontology, and users' files in the same format."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from agent_envs.core.data import agentbench_file, fingerprint
from agent_envs.core.errors import InputError
from agent_envs.core.files import read_json, read_records, read_text
from agent_envs.core.text import excerpt, well_formed
from agent_envs.envs.kg.program import (
    ANYTHING,
    ENTITY_ID,
    Count,
    Entity,
    Extreme,
    Hop,
    Intersection,
    Program,
    size,
)
from agent_envs.envs.kg.task import Ontology, Task
from agent_envs.envs.kg.tools import MAX_PROGRAM_SIZE

# The paper's commit has the same dev, std and ontology files, byte for byte.
_DATA = "data/knowledgegraph"
_ONTOLOGY = "src/server/tasks/knowledgegraph/ontology"
SPLIT_FILES = {
    "train": agentbench_file(
        f"{_DATA}/kg_rl_all.json", "54a1d671f7669898ddc195638efccdd96f3c3baf2fc644d88bcabd31a0d885f4"
    ),
    "dev": agentbench_file(f"{_DATA}/dev.json", "5e28f8504ef98c513fa90090fc9543dbad54990723cc28854e2ba3ce1536d994"),
    "test": agentbench_file(f"{_DATA}/std.json", "1265d4e35602b126d2bd947fcb1c17722e08ff5076c5282508e3530ede18109c"),
}
ROLES = agentbench_file(f"{_ONTOLOGY}/fb_roles", "052ec0a1083b5cf83cfbf7f56f5d864e363382e3210e9a482da6e52ca37392ba")
VOCABULARY = agentbench_file(
    f"{_ONTOLOGY}/vocab.json", "6a178fa7f348631d816e37a384a89039b6ef1903c8797c4a20fbe97074ba6453"
)
INVERSES = agentbench_file(
    f"{_ONTOLOGY}/reverse_properties", "8c120e0f7ee074fa528f4732ede588597a9c3df767a59b7c8e02114ed39b35ac"
)

# Official solutions use these, but upstream's vocabulary lacks them.
_MISSING_RELATIONS = {
    "american_football.football_position.players": "american_football.football_player",
    "common.image.appears_in_topic_gallery": "common.topic",
}
_MISSING_ATTRIBUTE = "topic_server.population_number"
_CALL = re.compile(r"\s*+(\w++)\(([^()]*+)\)\s*+")


def freebase_ontology(paper: bool) -> Ontology:
    """The vocabulary that AgentBench lists."""
    paths = ROLES.fetch(), VOCABULARY.fetch()
    return _ontology(*paths, paper, fingerprint(paths))


@lru_cache(maxsize=2)
def _ontology(roles: Path, vocabulary: Path, paper: bool, version: str) -> Ontology:
    ranges = {fields[1]: fields[2] for line in read_text(roles).splitlines() if (fields := line.split())}
    names = read_json(vocabulary)
    listed = Ontology({name: ranges[name] for name in names["relations"]}, frozenset(names["attributes"]))
    return (
        listed if paper else Ontology({**listed.ranges, **_MISSING_RELATIONS}, listed.attributes | {_MISSING_ATTRIBUTE})
    )


def official_tasks(split: str, paper: bool) -> dict[str, Task]:
    """The tasks of train, dev or test."""
    return read_tasks(SPLIT_FILES[split].fetch(), "std" if split == "test" else split, paper)


def read_tasks(path: Path, prefix: str, paper: bool) -> dict[str, Task]:
    """The tasks in a file, as `<prefix>-<index>`."""
    return _read_tasks(path, prefix, paper, fingerprint([path]))


@lru_cache(maxsize=8)
def _read_tasks(path: Path, prefix: str, paper: bool, version: str) -> dict[str, Task]:
    records = enumerate(read_records(path))
    return {f"{prefix}-{index}": parse_task(record, place, paper) for index, (place, record) in records}


def parse_task(record: dict[str, Any], place: str, paper: bool) -> Task:
    """One task in upstream's format. `actions` is optional."""
    question, entities, actions = record.get("question"), record.get("entities"), record.get("actions") or []
    if not isinstance(question, str) or not question.strip():
        raise InputError(f'{place}: "question" must be text.')
    if not isinstance(entities, dict) or not entities:
        raise InputError(f'{place}: "entities" must map names to ids, such as {{"Paris": "m.05qtj"}}.')
    for name, entity in entities.items():
        if not isinstance(entity, str) or not ENTITY_ID.fullmatch(entity):
            raise InputError(f"{place}: the id of {excerpt(name)!r} must look like m.05qtj, not {excerpt(entity)!r}.")
    if not isinstance(actions, list) or not all(isinstance(action, str) for action in actions):
        raise InputError(f'{place}: "actions" must be a list of calls, each as text.')
    entities = {well_formed(name): entity for name, entity in entities.items()}
    if not paper and any(f"({ANYTHING}" in action for action in actions):
        entities[ANYTHING] = ANYTHING
    answer = _answer(record.get("answer"), place)
    staying = frozenset() if paper else answer.intersection(entities.values())
    named = entities | {entity: entity for entity in (*entities.values(), ANYTHING)}
    solution = _solution(actions, {name: Entity(entity, entity in staying) for name, entity in named.items()}, place)
    source = well_formed(str(record.get("source") or "unknown"))
    return Task(well_formed(question), entities, answer, solution, source, staying=staying)


def _answer(items: Any, place: str) -> frozenset[str]:
    if not isinstance(items, list) or not items or not all(isinstance(item, dict) for item in items):
        raise InputError(f'{place}: "answer" must be a list such as [{{"answer_argument": "m.05qtj"}}].')
    values = [str(item.get("answer_argument")).strip() for item in items]
    for value in values:
        if not (ENTITY_ID.fullmatch(value) or re.fullmatch("0|[1-9][0-9]*", value)):
            raise InputError(f'{place}: "answer_argument" must be an id or a count, not {excerpt(value)!r}.')
    return frozenset(values)


def _solution(actions: list[str], starts: dict[str, Entity], place: str) -> Program | None:
    sets: dict[str, Program] = {}
    program: Program | None = None
    made = 0
    for action in actions:
        call = _CALL.fullmatch(action)
        match [call[1], *map(str.strip, call[2].split(","))] if call else None:
            case ["get_relations" | "get_attributes", _]:
                continue
            case ["get_neighbors", start, relation] if start in sets or start in starts or ENTITY_ID.fullmatch(start):
                program = Hop(sets.get(start) or starts.get(start) or Entity(start), relation)
            case ["intersection", left, right] if left in sets and right in sets:
                program = Intersection(sets[left], sets[right])
            case ["argmax" | "argmin" as tool, variable, attribute] if variable in sets:
                program = Extreme(sets[variable], attribute, tool == "argmax")
            case ["count", variable] if variable in sets:
                program = Count(sets[variable])
            case _:
                raise InputError(f'{place}: {excerpt(action)!r} in "actions" is not a valid call at that point.')
        if size(program) > MAX_PROGRAM_SIZE:
            raise InputError(f'{place}: "actions" builds a program of more than {MAX_PROGRAM_SIZE} steps.')
        if not isinstance(program, Count):
            sets[f"#{made}"] = program
        made += 1
    return program


def write_actions(solution: Program) -> list[str]:
    """A solution as the `actions` of a task file, without the listing calls."""
    actions: list[str] = []

    def write(program: Program) -> str:
        match program:
            case Entity(entity):
                return entity
            case Hop(source, relation):
                action = f"get_neighbors({write(source)},{relation})"
            case Intersection(left, right):
                action = f"intersection({write(left)},{write(right)})"
            case Extreme(source, attribute, largest):
                action = f"{'argmax' if largest else 'argmin'}({write(source)},{attribute})"
            case Count(source):
                action = f"count({write(source)})"
        actions.append(action)
        return f"#{len(actions) - 1}"

    write(solution)
    return actions
