"""A question, and the graph that it is asked of."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from agent_envs.envs.kg.program import Count, Extreme, Intersection, Program, operands


class Graph(Protocol):
    """What the tools need from a store of triples."""

    def properties(self, program: Program) -> Collection[str]:
        """The outgoing properties of an entity, or of any member of a set."""

    def count(self, program: Program, among: Collection[str] | None = None) -> int:
        """The number of members, or of those whose id is in `among`."""


class Ontology(NamedTuple):
    """The relations that may be listed, each with the type it leads to, and the numeric attributes."""

    ranges: Mapping[str, str]
    attributes: frozenset[str]


class World(NamedTuple):
    """A graph and its vocabulary. It is read-only, so environments share it."""

    graph: Graph
    ontology: Ontology


@dataclass(frozen=True)
class Task:
    """`entities` maps display names to ids. `answer` holds ids, or one count as text."""

    question: str
    entities: Mapping[str, str]
    answer: frozenset[str]
    solution: Program | None
    source: str
    #: A generated task brings its own world.
    world: World | None = None
    #: Entities of the question that are also its answer, and so must stay in results.
    staying: frozenset[str] = frozenset()

    @property
    def family(self) -> str:
        """The kind of reasoning that the solution needs."""
        if self.solution is None:
            return "unknown"
        if isinstance(self.solution, Count | Extreme):
            return "count" if isinstance(self.solution, Count) else "superlative"
        return "intersection" if _intersects(self.solution) else "hops"


def _intersects(program: Program) -> bool:
    return isinstance(program, Intersection) or any(map(_intersects, operands(program)))


def grade(task: Task, graph: Graph, program: Program) -> dict[str, float]:
    """F1, exact match and whether anything was predicted. Only counts leave the graph, so any size of set is graded."""
    if isinstance(program, Count):
        predicted, right = 1, int(str(graph.count(program.source)) in task.answer)
    else:
        predicted, right = graph.count(program), graph.count(program, task.answer)
    f1 = 2 * right / (predicted + len(task.answer))
    return {"f1": f1, "exact_match": float(f1 == 1), "executability": float(predicted > 0)}
