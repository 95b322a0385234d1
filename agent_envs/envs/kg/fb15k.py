"""FB15k-237, a real slice of Freebase: indexed once, with a fixed list of questions."""

import json
import random
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from agent_envs.core.data import DataFile, build_once, cache_dir, fingerprint
from agent_envs.core.files import read_json, read_text
from agent_envs.core.lazy import LazyTasks
from agent_envs.core.tasks import LEVELS
from agent_envs.envs.kg import official
from agent_envs.envs.kg.embedded import EmbeddedGraph, Triple
from agent_envs.envs.kg.players import PLAIN_NAME
from agent_envs.envs.kg.program import Program
from agent_envs.envs.kg.questions import Link, Questioner, Ranking
from agent_envs.envs.kg.sparql import NAMESPACE, iri
from agent_envs.envs.kg.task import Ontology, Task, World

_GITHUB = "https://raw.githubusercontent.com"
_EDGES = DataFile(
    "fb15k-237/FB15k-237.tar.gz",
    f"{_GITHUB}/SmartDataAnalytics/LiteralE/0b0c48fd9b74bf000400199610275ea5c159a44c/datasets/FB15k-237.tar.gz",
    "311df7930f842a02979eaa7a802484a6afe62303c07f915f1e6edbc30cbe05e8",
)
_NUMBERS = DataFile(
    "fb15k-237/FB15K_NumericalTriples.txt",
    f"{_GITHUB}/mniepert/mmkb/dc1c89cac110ddbb9944d6ed5ab2b3c2339d320c/FB15K/FB15K_NumericalTriples.txt",
    "9fd4f2dfe95af2bc4caa6ce1db84641168f42be759217dfbfcf95ca79d5aa0f3",
)
_WIKIDATA = DataFile(
    "fb15k-237/entity2wikidata.json",
    f"{_GITHUB}/villmow/datasets_knowledge_embedding/9e392453d6804d1f51c13e5650ae58ed48b638d5"
    "/FB15k-237/entity2wikidata.json",
    "80e74bb002fb9ca0ecd3d63879a3a51121db855d312a101917a1ffb6aed2fea9",
)
#: The same labels as `id<TAB>name` lines. Where this file is present, the larger one is not needed.
_NAME_TABLE = DataFile("fb15k-237/fb15k_names.tsv", _WIKIDATA.url)

_TASK_COUNT = 2000
#: Raise this when the index or its questions change.
_INDEX_VERSION = 1


def sources() -> tuple[DataFile, ...]:
    """The files that the index is built from."""
    names = _NAME_TABLE if _NAME_TABLE.location.exists() else _WIKIDATA
    return _EDGES, _NUMBERS, names, official.ROLES, official.VOCABULARY, official.INVERSES


FILES = sources()


class Index(NamedTuple):
    graph: EmbeddedGraph
    ontology: Ontology
    tasks: Mapping[str, Task]

    @property
    def world(self) -> World:
        return World(self.graph, self.ontology)


def _tasks(path: Path) -> Mapping[str, Task]:
    """Lines in upstream's task format, each parsed when it is played."""
    lines = {f"fb15k-{number}": line for number, line in enumerate(path.read_bytes().splitlines())}
    return LazyTasks(lines, lambda line: official.parse_task(json.loads(line), str(path), paper=False))


def index() -> Index:
    """The graph and its questions, shared by every environment in the process."""
    return _open(cache_dir(), f"kg/fb15k-{_INDEX_VERSION}-{fingerprint(file.fetch() for file in sources())}")


@lru_cache(maxsize=2)
def _open(cache: Path, name: str) -> Index:
    folder = build_once(name, _build)
    ranges, attributes = read_json(folder / "ontology.json")
    return Index(EmbeddedGraph.load(folder), Ontology(ranges, frozenset(attributes)), _tasks(folder / "tasks.jsonl"))


def export(path: str | PathLike[str]) -> None:
    """Write the graph as N-Triples, for loading into a SPARQL server."""
    with open(path, "w", encoding="utf-8") as file:
        for subject, name, item in index().graph.triples():
            term = iri(item) if isinstance(item, str) else f'"{item!r}"^^<http://www.w3.org/2001/XMLSchema#double>'
            file.write(f"{iri(subject)} {iri(name)} {term} .\n")


def _build(folder: Path) -> None:
    inverses: dict[str, str] = {}
    for line in read_text(official.INVERSES.fetch()).splitlines():
        forward, backward = line.split()
        inverses |= {forward: backward, backward: forward}
    triples = list(dict.fromkeys(_triples(inverses)))
    EmbeddedGraph.from_triples(triples).save(folder)
    ranges, attributes = official.freebase_ontology(paper=False)
    present = {name for _, name, _ in triples}
    ontology = [{name: ranges[name] for name in sorted(present & ranges.keys())}, sorted(present & attributes)]
    (folder / "ontology.json").write_text(json.dumps(ontology))
    wordings = tomllib.loads(read_text(Path(__file__).with_name("fb15k.toml")))
    rankings = [Ranking(name, *phrases) for name, phrases in wordings["rankings"].items()]
    questioner = Questioner(triples, list(_links(wordings, inverses, ranges)), rankings)
    (folder / "tasks.jsonl").write_text("".join(json.dumps(_record(task)) + "\n" for task in _draw_tasks(questioner)))


def _dotted(path: str) -> str:
    return path.strip("/").replace("/", ".")


def _triples(inverses: Mapping[str, str]) -> Iterator[Triple]:
    """The edges with their inverses, and the numbers. A collapsed two-hop edge gets a compound node back."""
    import tarfile

    with tarfile.open(_EDGES.fetch()) as archive:
        texts = [file.read().decode() for member in archive if (file := archive.extractfile(member))]
    for number, line in enumerate(sorted(line for text in texts for line in text.splitlines())):
        subject, path, target = line.split("\t")
        names = [_dotted(name) for name in path.split("./")]
        nodes = [_dotted(subject), *[f"m.via{number}"] * (len(names) - 1), _dotted(target)]
        for start, name, end in zip(nodes, names, nodes[1:], strict=False):
            yield start, name, end
            if name in inverses:
                yield end, inverses[name], start
    for line in read_text(_NUMBERS.fetch()).splitlines():
        subject, name, value = line.split("\t")
        if name.startswith(f"<{NAMESPACE}"):
            yield _dotted(subject), name.strip("<>").removeprefix(NAMESPACE), float(value)


def _names() -> dict[str, str]:
    """The names that pick out one entity, and that either reply grammar can carry."""
    if _NAME_TABLE.location.exists():
        labels = dict(line.split("\t") for line in read_text(_NAME_TABLE.location).splitlines() if line)
    else:
        labels = {entity: entry["label"] for entity, entry in read_json(_WIKIDATA.fetch()).items() if entry["label"]}
    uses = Counter(labels.values())
    return {_dotted(entity): name for entity, name in labels.items() if uses[name] == 1 and PLAIN_NAME.fullmatch(name)}


def _links(wordings: dict[str, Any], inverses: Mapping[str, str], ranges: Mapping[str, str]) -> Iterator[Link]:
    for written, directions in wordings["links"].items():
        forward = tuple(written.split())
        paths = forward, tuple(inverses.get(name, "") for name in reversed(forward))
        for path, (noun, *phrases) in zip(paths, directions, strict=False):
            yield Link(path, ranges[path[-1]], noun, noun in wordings["personal"], phrases)


def _draw_tasks(questioner: Questioner) -> list[Task]:
    """Levels alternate, so any prefix of the list is balanced."""
    rng, names = random.Random("fb15k"), _names()
    tasks: dict[Program | None, Task] = {}
    while len(tasks) < _TASK_COUNT:
        task = questioner.ask(rng, LEVELS[len(tasks) % len(LEVELS)], names, "fb15k", held_out=False)
        tasks.setdefault(task.solution, task)
    return list(tasks.values())


def _record(task: Task) -> dict[str, Any]:
    assert task.solution is not None
    return {
        "question": task.question,
        "source": task.source,
        "entities": task.entities,
        "actions": official.write_actions(task.solution),
        "answer": [{"answer_argument": item} for item in sorted(task.answer)],
    }
