"""Draws questions in AgentBench's shapes from any graph whose links have wordings.

Answers come from plain sets of facts here, independently of the engine that the tools use.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from agent_envs.envs.kg.embedded import Triple
from agent_envs.envs.kg.program import Count, Entity, Extreme, Hop, Intersection, Program
from agent_envs.envs.kg.task import Task

#: One branch for each condition on a set. A branch is the shape of what the condition refers to; () is a named entity.
Shape = tuple["Shape", ...]
_ONE: Shape = ((),)
_TWO: Shape = (_ONE,)
_BOTH: Shape = ((), ())
_BOTH_DEEP: Shape = ((), _ONE)
_THREE_WAYS: Shape = ((), (), ())
_SHAPES: dict[int, tuple[tuple[str, Shape], ...]] = {
    1: (("list", _ONE), ("list", _ONE), ("count", _ONE)),
    2: (("list", _TWO), ("list", _BOTH), ("rank", _ONE)),
    3: (("list", _BOTH_DEEP), ("list", _BOTH_DEEP), ("count", _BOTH), ("rank", _TWO), ("count", _TWO)),
    4: (("list", (_BOTH,)), ("rank", _BOTH), ("count", _BOTH_DEEP), ("list", (_TWO,)), ("list", _THREE_WAYS)),
    5: (("rank", _BOTH_DEEP), ("list", ((_BOTH,),)), ("rank", (_BOTH,)), ("count", (_BOTH,)), ("list", (_BOTH_DEEP,))),
}
_FRAMES = {
    "list": (
        "Which {noun} {clause}?",
        "What {noun} {clause}?",
        "Name the {noun} {that} {clause}.",
        "Find the {noun} {that} {clause}.",
        "Can you tell me which {noun} {clause}?",
    ),
    "count": (
        "How many {noun} {clause}?",
        "What is the number of {noun} {that} {clause}?",
        "Count the {noun} {that} {clause}.",
    ),
    "rank": (
        "Of the {noun} {that} {clause}, which one {best}?",
        "Among {noun} {that} {clause}, which {best}?",
        "Take the {noun} {that} {clause}. Which of them {best}?",
    ),
}
_HELD_OUT_FRAMES = {
    "list": ("I am looking for the {noun} {that} {clause}.", "Identify the {noun} {that} {clause}."),
    "count": ("Give the total of {noun} {that} {clause}.", "I need to know how many {noun} {clause}."),
    "rank": ("Several {noun} {clause}. Identify the one {that} {best}.",),
}
_AGREEMENT = re.compile(r"(\w+)/(\w+)")
_MAX_CALLS = 12
_MAX_ANSWERS = 60
_MAX_MEMBERS = 2000


class Link(NamedTuple):
    """One relation, or two through a compound node. A wording says what the target does: `was/were shot in {}`."""

    path: tuple[str, ...]
    type: str
    noun: str
    personal: bool
    wordings: Sequence[str]


class Ranking(NamedTuple):
    """An attribute, with what is said of the member that has the least and the most of it."""

    attribute: str
    least: str
    most: str


class _Set(NamedTuple):
    program: Program
    members: set[str]
    #: The conditions on the members; a named entity has none.
    conditions: tuple[tuple[Link, "_Set"], ...]
    named: tuple[str, ...]
    calls: int
    #: The wider sets that an agent gets by ignoring one condition, at any depth.
    shortcuts: Sequence[set[str]] = ()


class _Unsuitable(Exception):
    """This draw would make a poor question."""


def _inflect(text: str, plural: bool) -> str:
    return _AGREEMENT.sub(r"\2" if plural else r"\1", text)


def _that(link: Link) -> str:
    return "who" if link.personal else "that"


class Questioner:
    """The facts that questions can be about."""

    def __init__(self, triples: Iterable[Triple], links: Sequence[Link], rankings: Sequence[Ranking]) -> None:
        edges: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._values: dict[str, dict[str, list[float]]] = defaultdict(dict)
        for subject, name, item in triples:
            if isinstance(item, str):
                edges[name].setdefault(subject, []).append(item)
            else:
                self._values[name].setdefault(subject, []).append(item)
        self._rankings = rankings
        self._targets: dict[tuple[str, ...], dict[str, list[str]]] = {}
        self._incoming: dict[str, list[tuple[Link, list[str]]]] = defaultdict(list)
        self._reached: list[list[str]] = []
        for link in links:
            targets = edges[link.path[0]]
            for name in link.path[1:]:
                step = edges[name]
                targets = {node: [end for via in vias for end in step.get(via, ())] for node, vias in targets.items()}
            self._targets[link.path] = targets
            sources = defaultdict(list)
            for source, ends in targets.items():
                for end in ends:
                    sources[end].append(source)
            for end, nodes in sources.items():
                self._incoming[end].append((link, nodes))
            if sources:
                self._reached.append(list(sources))

    def ask(self, rng: random.Random, level: int, names: Mapping[str, str], source: str, held_out: bool) -> Task:
        """A question that names only entities in `names`."""
        while True:
            kind, shape = rng.choice(_SHAPES[level])
            for _ in range(200):
                try:
                    found = self._describe(rng, rng.choice(rng.choice(self._reached)), shape, names)
                    program, answer, best = self._conclude(rng, kind, found)
                except _Unsuitable:
                    continue
                labels = {entity: names[entity] for entity in found.named}
                if len(set(labels.values())) < len(labels):
                    continue
                link, plural = found.conditions[0][0], len(found.members) > 1
                question = rng.choice((_HELD_OUT_FRAMES if held_out else _FRAMES)[kind]).format(
                    noun=_inflect(link.noun, plural),
                    that=_that(link),
                    clause=_clause(rng, found, plural, labels),
                    best=best,
                )
                entities = {labels[entity]: entity for entity in rng.sample(found.named, len(found.named))}
                return Task(question, entities, frozenset(answer), program, source)

    def _describe(self, rng: random.Random, node: str, shape: Shape, names: Mapping[str, str]) -> _Set:
        """A set of this shape that holds the node, found by walking back from it."""
        if not shape:
            if node not in names:
                raise _Unsuitable
            return _Set(Entity(node), {node}, (), (node,), 0)
        options = self._incoming.get(node)
        if not options:
            raise _Unsuitable
        conditions = []
        for branch in shape:
            link, sources = rng.choice(options)
            # The paper's rules intersect only equal types.
            options = [option for option in options if option[0].type == link.type]
            conditions.append((link, self._describe(rng, rng.choice(sources), branch, names)))
        return self._meeting(tuple(conditions))

    def _meeting(self, conditions: tuple[tuple[Link, _Set], ...]) -> _Set:
        named = tuple(entity for _, inner in conditions for entity in inner.named)
        calls = sum(inner.calls + 2 * len(link.path) + 1 for link, inner in conditions) - 1
        if len(set(named)) < len(named) or calls > _MAX_CALLS:
            raise _Unsuitable
        sets = [self._follow(link, inner.members) for link, inner in conditions]
        if any(len(nodes) > _MAX_MEMBERS or not nodes.isdisjoint(named) for nodes in sets):
            raise _Unsuitable
        members, shortcuts = set.intersection(*sets), []
        for position, (link, inner) in enumerate(conditions):
            others = sets[:position] + sets[position + 1 :]
            shortcuts += [set.intersection(*others)] if others else []
            shortcuts += [self._follow(link, wider).intersection(*others) for wider in inner.shortcuts]
        # Every condition must matter: leaving one out at least doubles the set.
        if any(len(wider.difference(named)) < 2 * len(members) for wider in shortcuts):
            raise _Unsuitable
        if any(len(members & inner.members) * 2 > len(members) for _, inner in conditions):
            raise _Unsuitable
        hops: list[Program] = [reduce(Hop, link.path, inner.program) for link, inner in conditions]
        return _Set(reduce(Intersection, hops), members, conditions, named, calls, shortcuts)

    def _follow(self, link: Link, nodes: set[str]) -> set[str]:
        targets = self._targets[link.path]
        return {end for node in nodes for end in targets.get(node, ())}

    def _conclude(self, rng: random.Random, kind: str, found: _Set) -> tuple[Program, set[str], str]:
        """The solution, the answer, and for a superlative its wording."""
        members = found.members
        if kind == "list" and len(members) <= _MAX_ANSWERS:
            return found.program, members, ""
        if kind == "count" and len(members) > 1 and found.calls + 1 <= _MAX_CALLS and not self._one_each(found):
            return Count(found.program), {str(len(members))}, ""
        if kind == "rank" and len(members) > 2 and found.calls + 2 <= _MAX_CALLS:
            usable = [ranking for ranking in self._rankings if self._covers(ranking.attribute, members)]
            if usable:
                ranking, largest = rng.choice(usable), rng.random() < 0.5
                winners = self._best(ranking, largest, members)
                by_shortcut = (self._best(ranking, largest, wider.difference(found.named)) for wider in found.shortcuts)
                if len(winners) == 1 and all(map(winners.isdisjoint, by_shortcut)):
                    wording = ranking.most if largest else ranking.least
                    return Extreme(found.program, ranking.attribute, largest), winners, wording
        raise _Unsuitable

    def _one_each(self, found: _Set) -> bool:
        """Whether counting the compound nodes, one hop short of the members, gives the same number."""
        (link, inner), *others = found.conditions
        compounds = sum(len(self._targets[link.path].get(node, ())) for node in inner.members)
        return not others and len(link.path) > 1 and compounds == len(found.members)

    def _best(self, ranking: Ranking, largest: bool, members: set[str]) -> set[str]:
        values, pick = self._values[ranking.attribute], max if largest else min
        scores = {node: pick(values[node]) for node in members if node in values}
        best = pick(scores.values())
        return {node for node, score in scores.items() if score == best}

    def _covers(self, attribute: str, members: set[str]) -> bool:
        return len(self._values[attribute].keys() & members) >= max(3, 0.7 * len(members))


def _clause(rng: random.Random, found: _Set, plural: bool, names: Mapping[str, str], nested: bool = False) -> str:
    """The conditions in words. A nested one comes last, so that nothing after it could attach to it."""
    phrases = {link.path: _inflect(rng.choice(link.wordings), plural) for link, _ in found.conditions}
    mentions = [_mention(rng, inner, names) for _, inner in found.conditions]
    if len(phrases) == 1:
        return phrases.popitem()[1].format("both " * (len(mentions) == 2) + _listed(mentions))
    parts = [phrases[link.path].format(mention) for (link, _), mention in zip(found.conditions, mentions, strict=True)]
    if not nested:
        return _listed(parts)
    # "Both" keeps the second condition from being read as one on the outer noun.
    verb = parts[0].partition(" ")[0] + " "
    if verb in ("is ", "was ") and parts[1].startswith(verb):
        return f"{verb}both {_listed([part.removeprefix(verb) for part in parts])}"
    return "both " * (len(parts) == 2) + _listed(parts)


def _mention(rng: random.Random, found: _Set, names: Mapping[str, str]) -> str:
    if not found.conditions:
        return names[found.named[0]]
    link = found.conditions[0][0]
    noun = _inflect(link.noun, False)
    article = "an" if noun[0] in "aeio" else "a"
    return f"{article} {noun} {_that(link)} {_clause(rng, found, False, names, nested=True)}"


def _listed(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
