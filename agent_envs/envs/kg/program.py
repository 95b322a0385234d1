"""What a variable stands for: a program over the graph, evaluated only when something is listed or answered."""

from __future__ import annotations

import re
from dataclasses import dataclass

ENTITY_ID = re.compile(r"[mfg]\.\w{1,64}", re.ASCII)
#: The class of all topics. A few official solutions start from it, meaning "any entity".
ANYTHING = "common.topic"


@dataclass(frozen=True, slots=True)
class Entity:
    """A starting point. It is left out of every result unless it `stays`."""

    id: str
    stays: bool = False


@dataclass(frozen=True, slots=True)
class Hop:
    source: Program
    relation: str


@dataclass(frozen=True, slots=True)
class Intersection:
    left: Program
    right: Program


@dataclass(frozen=True, slots=True)
class Extreme:
    """The members with the largest or smallest value of an attribute, ties included."""

    source: Program
    attribute: str
    largest: bool


@dataclass(frozen=True, slots=True)
class Count:
    source: Program


Program = Entity | Hop | Intersection | Extreme | Count


def operands(program: Program) -> tuple[Program, ...]:
    """The programs that this one is built from."""
    if isinstance(program, Entity):
        return ()
    return (program.left, program.right) if isinstance(program, Intersection) else (program.source,)


def starts(program: Program) -> list[Entity]:
    """The entities that a program names."""
    if isinstance(program, Entity):
        return [] if program.id == ANYTHING else [program]
    return [entity for operand in operands(program) for entity in starts(operand)]


def left_out(program: Program) -> set[str]:
    """The ids that are removed from a program's result."""
    return {entity.id for entity in starts(program) if not entity.stays}


def size(program: Program) -> int:
    """The steps in a program's query, in which a superlative states its operand twice."""
    return 1 + sum(map(size, operands(program))) * (2 if isinstance(program, Extreme) else 1)
