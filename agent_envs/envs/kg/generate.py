"""Seeded worlds with a Freebase-like schema, and questions about them."""

import random
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from agent_envs.envs.kg.embedded import EmbeddedGraph, Triple
from agent_envs.envs.kg.questions import Link, Questioner, Ranking
from agent_envs.envs.kg.task import Ontology, Task, World

# An agent never sees a graph's members, and names are drawn anew for each task, so reusing a graph gives nothing away.
_WORLDS = 16
_ID_DIGITS = "0123456789bcdfghjklmnpqrstvwxyz"


@cache
def _schema() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("schema.toml").read_text(encoding="utf-8"))


def generate_task(rng: random.Random, level: int, held_out: bool) -> Task:
    """Held-out tasks have their own worlds, two more domains and other question frames."""
    world, questioner, kinds = _world(rng.randrange(_WORLDS), held_out)
    return replace(questioner.ask(rng, level, _Names(rng, kinds), "generated", held_out), world=world)


class _Names(dict[str, str]):
    """Invents an entity's name when it is first needed."""

    def __init__(self, rng: random.Random, kinds: dict[str, str]) -> None:
        self._rng = rng
        self._kinds = kinds

    def __contains__(self, entity: object) -> bool:
        return entity in self._kinds

    def __missing__(self, entity: str) -> str:
        choice, words = self._rng.choice, _schema()["words"]
        pattern: str = choice(_schema()["types"][self._kinds[entity]]["names"])
        coined = (choice(words["starts"]) + choice(words["middles"]) + choice(words["ends"]) for _ in range(2))
        self[entity] = pattern.format(*coined, adjective=choice(words["adjectives"]), thing=choice(words["things"]))
        return self[entity]


@cache
def _world(number: int, held_out: bool) -> tuple[World, Questioner, dict[str, str]]:
    builder = _Builder(random.Random(f"world {number} {held_out}"), held_out)
    ontology = Ontology(builder.ranges, frozenset(builder.attributes))
    kinds = {node: kind for kind, nodes in builder.nodes.items() for node in nodes}
    questioner = Questioner(builder.triples, builder.links, builder.rankings)
    return World(EmbeddedGraph.from_triples(builder.triples), ontology), questioner, kinds


class _Builder:
    """Draws one world from the schema. Each world spells its properties its own way, so agents must read listings."""

    def __init__(self, rng: random.Random, held_out: bool) -> None:
        self._rng = rng
        self._types = {kind: spec for kind, spec in _schema()["types"].items() if held_out or not spec.get("held_out")}
        self._serial = rng.randrange(31**4)
        self.triples: list[Triple] = []
        self.ranges: dict[str, str] = {}
        self.attributes: set[str] = set()
        self.links: list[Link] = []
        self.rankings: list[Ranking] = []
        self.nodes = {kind: [self._node() for _ in range(spec["count"])] for kind, spec in self._types.items()}
        for kind, spec in self._types.items():
            for spellings, low, high, least, most in spec.get("numbers", ()):
                self.rankings.append(Ranking(self._measure(kind, spellings, self.nodes[kind], low, high), least, most))
        for spec in _schema()["links"]:
            if all(kind in self._types for kind in spec["between"]):
                self._connect(spec)
        self._add_distractions()

    def _node(self) -> str:
        self._serial += self._rng.randrange(1, 500)
        return "m.0" + "".join(_ID_DIGITS[self._serial // 31**place % 31] for place in range(5))

    def _property(self, kind: str, spellings: str) -> str:
        return f"{kind}.{self._rng.choice(spellings.split('|'))}"

    def _measure(self, kind: str, spellings: str, nodes: list[str], low: int, high: int) -> str:
        name = self._property(kind, spellings)
        self.attributes.add(name)
        self.triples += [(node, name, float(self._rng.randint(low, high))) for node in nodes]
        return name

    def _relate(self, kinds: list[str], spellings: list[str], pairs: list[tuple[str, str]]) -> tuple[str, str]:
        """Store a relation and its inverse, and return their names."""
        forward, backward = map(self._property, kinds, spellings)
        self.ranges |= {forward: kinds[1], backward: kinds[0]}
        for source, target in pairs:
            self.triples += [(source, forward, target), (target, backward, source)]
        return forward, backward

    def _connect(self, spec: dict[str, Any]) -> None:
        start, end = spec["between"]
        pairs = [
            (source, target)
            for source in self.nodes[start]
            for target in self._rng.sample(self.nodes[end], self._rng.randint(*spec["each"]))
            if source != target
        ]
        paths: list[tuple[str, ...]]
        if "via" in spec:
            compound, start_field, end_field = spec["via"]
            pairs += self._rng.sample(pairs, len(pairs) // 4)  # A ship calls at a port twice: calls are not ports.
            vias = [self._node() for _ in pairs]
            sides = [list(zip(side, vias, strict=True)) for side in zip(*pairs, strict=True)]
            enter, to_start = self._relate([start, compound], [spec["names"][0], start_field], sides[0])
            enter_back, to_end = self._relate([end, compound], [spec["names"][1], end_field], sides[1])
            self._measure(compound, "year|recorded_on", vias, 1950, 2020)
            paths = [(enter, to_end), (enter_back, to_start)]
        else:
            paths = [(name,) for name in self._relate([start, end], spec["names"], pairs)]
        for path, kind, wordings in zip(paths, (end, start), (spec["forward"], spec["backward"]), strict=True):
            self.links.append(Link(path, kind, self._types[kind]["noun"], kind == "people.person", wordings))

    def _add_distractions(self) -> None:
        topics = [node for nodes in self.nodes.values() for node in nodes]
        for name, kind in _schema()["distractions"].items():
            self.ranges[name] = kind
            targets = [self._node() for _ in range(10)]
            self.triples += [
                (node, name, self._rng.choice(targets)) for node in self._rng.sample(topics, len(topics) // 3)
            ]
