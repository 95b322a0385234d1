"""Programs as standard SPARQL 1.1. Only checked ids and names from the ontology ever reach a query."""

import itertools
from collections.abc import Iterable, Iterator

from agent_envs.envs.kg.program import ANYTHING, Entity, Extreme, Hop, Intersection, Program, left_out

NAMESPACE = "http://rdf.freebase.com/ns/"


def iri(name: str) -> str:
    """A full IRI: some servers refuse prefixed names with several dots."""
    return f"<{NAMESPACE}{name}>"


def properties_query(program: Program, *, counted: bool = False) -> str:
    """The outgoing properties of the members, or their number, as `?result`."""
    head = "(COUNT(DISTINCT ?property) AS ?result)" if counted else "DISTINCT ?result"
    edge = f"{'?property' if counted else '?result'} ?object ."
    if isinstance(program, Entity):
        return f"SELECT {head} WHERE {{ {iri(program.id)} {edge} }}"
    return f"SELECT {head} WHERE {{ {_distinct('?x', _members(program, '?x', _variables()))} ?x {edge} }}"


def count_query(program: Program, among: Iterable[str] | None = None) -> str:
    """The number of members, or of those in `among`, as `?result`."""
    # Virtuoso 7.2 turns a list of one into a constant, and can then fail with an internal error. So add a filler.
    condition = "" if among is None else f" FILTER(?x IN ({', '.join(map(iri, [*among, 'nothing']))}))"
    return f"SELECT (COUNT(DISTINCT ?x) AS ?result) WHERE {{ {_members(program, '?x', _variables())}{condition} }}"


def probe_query(entity: str) -> str:
    """One row if the graph says anything about the entity."""
    return f"SELECT ?result WHERE {{ {iri(entity)} ?result ?object }} LIMIT 1"


def _variables() -> Iterator[str]:
    return (f"?v{number}" for number in itertools.count())


def _distinct(variable: str, pattern: str) -> str:
    return f"{{ SELECT DISTINCT {variable} WHERE {{ {pattern} }} }}"


def _members(program: Program, variable: str, fresh: Iterator[str]) -> str:
    filters = "".join(f" FILTER({variable} != {iri(entity)})" for entity in sorted(left_out(program)))
    return _pattern(program, variable, fresh) + filters


def _pattern(program: Program, variable: str, fresh: Iterator[str]) -> str:
    match program:
        case Hop(Entity(entity), relation):
            return f"{next(fresh) if entity == ANYTHING else iri(entity)} {iri(relation)} {variable} ."
        case Hop(source, relation):
            # Without DISTINCT at each hop, the rows multiply with the paths.
            subject = next(fresh)
            return f"{_distinct(subject, _pattern(source, subject, fresh))} {subject} {iri(relation)} {variable} ."
        case Intersection(left, right):
            return f"{_pattern(left, variable, fresh)} {_pattern(right, variable, fresh)}"
        case Extreme(source, attribute, largest):
            rival, best, value = next(fresh), next(fresh), next(fresh)
            rivals = f"{_members(source, rival, fresh)} {rival} {iri(attribute)} {best} ."
            top = f"{{ SELECT {best} WHERE {{ {rivals} }} ORDER BY {'DESC' if largest else 'ASC'}({best}) LIMIT 1 }}"
            members = f"{_members(source, variable, fresh)} {variable} {iri(attribute)} {value} ."
            return _distinct(variable, f"{top} {members} FILTER({value} = {best})")
    raise TypeError(f"{program} is not a set.")
