"""A read-only graph in a few sorted arrays, which processes share by mapping the same files."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from agent_envs.envs.kg.program import ANYTHING, Entity, Extreme, Hop, Intersection, Program, left_out

#: Subject, property, and an id or a number.
Triple = tuple[str, str, str | float]
Array = NDArray[Any]

_REMEMBERED_SETS = 32


class _Tables(NamedTuple):
    #: Sorted ids; a node is its index here.
    ids: Array
    #: Sorted property names, and whether each has numbers for objects.
    names: Array
    numeric: Array
    #: One sorted entry for each triple: property * number of nodes + subject.
    keys: Array
    #: The triple's object: a node, or an index into `numbers`.
    objects: Array
    numbers: Array
    #: For each node, one bit for each property that it has.
    bits: Array


class EmbeddedGraph:
    """Evaluates programs in this process. A set of nodes is a sorted array."""

    def __init__(self, tables: _Tables) -> None:
        self._tables = tables
        self._names: list[str] = tables.names.tolist()
        self._property = {name: index for index, name in enumerate(self._names)}
        self._reach = lru_cache(_REMEMBERED_SETS)(self._evaluate)

    @classmethod
    def from_triples(cls, triples: Collection[Triple]) -> Self:
        subjects, properties, objects = zip(*triples, strict=True)
        ids = sorted({*subjects, *(item for item in objects if isinstance(item, str))})
        numbers = sorted({item for item in objects if not isinstance(item, str)})
        names = sorted(set(properties))
        numeric = {name for _, name, item in triples if not isinstance(item, str)}
        index = {item: position for items in (ids, numbers, names) for position, item in enumerate(items)}
        rows, columns, targets = (np.array([index[item] for item in part]) for part in (subjects, properties, objects))
        keys = columns.astype(np.int64) * len(ids) + rows
        order = np.lexsort((targets, keys))
        bits = np.zeros((len(ids), -(-len(names) // 64) * 8), np.uint8)
        np.bitwise_or.at(bits, (rows, columns // 8), (128 >> columns % 8).astype(np.uint8))
        tables = _Tables(
            ids=np.array(ids, np.bytes_),
            names=np.array(names),
            numeric=np.array([name in numeric for name in names]),
            keys=keys[order],
            objects=targets[order].astype(np.int32),
            numbers=np.array(numbers, np.float64),
            bits=bits.view(np.uint64),
        )
        return cls(tables)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(_Tables(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _Tables._fields)))

    def save(self, folder: Path) -> None:
        for name, table in self._tables._asdict().items():
            np.save(folder / f"{name}.npy", table)

    def triples(self) -> Iterator[Triple]:
        """Everything in the graph."""
        tables = self._tables
        ids, numbers, numeric = tables.ids.astype(str).tolist(), tables.numbers.tolist(), tables.numeric.tolist()
        for key, target in zip(tables.keys.tolist(), tables.objects.tolist(), strict=True):
            column, row = divmod(key, len(ids))
            yield ids[row], self._names[column], (numbers if numeric[column] else ids)[target]

    def properties(self, program: Program) -> list[str]:
        present = np.bitwise_or.reduce(self._tables.bits.take(self._members(program), axis=0))
        return [self._names[index] for index in np.unpackbits(present.view(np.uint8)).nonzero()[0].tolist()]

    def count(self, program: Program, among: Collection[str] | None = None) -> int:
        nodes = self._members(program)
        return len(nodes) if among is None else len(set(self._ids(nodes)).intersection(among))

    def members(self, program: Program) -> list[str]:
        """The ids in a program's result."""
        return self._ids(self._members(program))

    def _ids(self, nodes: Array) -> list[str]:
        return [name.decode() for name in self._tables.ids[nodes].tolist()]

    def _members(self, program: Program) -> Array:
        nodes = self._reach(program)
        return nodes if isinstance(program, Entity) else self._without(nodes, left_out(program))

    def _without(self, nodes: Array, ids: Iterable[str]) -> Array:
        for entity in ids:
            for node in self._reach(Entity(entity)).tolist():
                nodes = nodes[nodes != node]
        return nodes

    def _evaluate(self, program: Program) -> Array:
        tables = self._tables
        match program:
            case Entity(entity) if entity == ANYTHING:
                return np.arange(len(tables.ids))
            case Entity(entity):
                wanted = entity.encode()
                node = int(tables.ids.searchsorted(wanted[: tables.ids.itemsize]))
                return np.arange(node, node + (node < len(tables.ids) and tables.ids[node] == wanted))
            case Hop(source, relation):
                return _distinct(self._objects(self._reach(source), relation)[0])
            case Intersection(left, right):
                return np.intersect1d(self._reach(left), self._reach(right), assume_unique=True)
            case Extreme(source, attribute, largest):
                nodes = self._members(source)
                indexes, counts = self._objects(nodes, attribute)
                if not len(indexes):
                    return indexes
                values = tables.numbers[indexes]
                return _distinct(nodes.repeat(counts)[values == (values.max() if largest else values.min())])
        raise TypeError(f"{program} is not a set.")

    def _objects(self, nodes: Array, name: str) -> tuple[Array, Array]:
        """The objects of a property, node after node, and how many each node has."""
        tables = self._tables
        keys = nodes.astype(np.int64) + self._property.get(name, -1) * len(tables.ids)
        starts, ends = tables.keys.searchsorted(keys), tables.keys.searchsorted(keys, "right")
        counts = ends - starts
        if len(nodes) == 1:
            return tables.objects[starts[0] : ends[0]], counts
        offsets = (ends - counts.cumsum()).repeat(counts)
        return tables.objects[offsets + np.arange(len(offsets))], counts


def _distinct(nodes: Array) -> Array:
    """Like `np.unique`, whose fixed cost exceeds the work on the small sets that are usual here."""
    if len(nodes) < 2:
        return nodes
    nodes = np.sort(nodes)
    return nodes[np.concatenate(([True], nodes[1:] != nodes[:-1]))]
