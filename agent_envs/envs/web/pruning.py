"""Cuts a page down to what surrounds some candidate elements. The page itself is never changed."""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from agent_envs.envs.web.dom import HANDLES, TEXT, Element

_DESCENDANTS = 50
_DEPTH = 6
_SIBLINGS = 3


class Node(NamedTuple):
    """An element of a pruned page. Candidates have a `number`, which the agent reads as their id."""

    element: Element
    number: int | None
    children: list["Node"]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def surroundings(candidates: Iterable[Element]) -> set[Element]:
    """The candidates with their ancestors, first descendants and nearest siblings."""
    kept = set()
    for candidate in candidates:
        kept.add(candidate)
        kept.update(candidate.iterancestors())
        kept.update(islice(_descendants(candidate, _DEPTH), _DESCENDANTS))
        for preceding in (True, False):
            siblings = (sibling for sibling in candidate.itersiblings(preceding=preceding) if sibling.tag != TEXT)
            kept.update(islice(siblings, _SIBLINGS))
    return kept


def _descendants(element: Element, depth: int) -> Iterator[Element]:
    for child in element:
        yield child
        if depth > 1:
            yield from _descendants(child, depth - 1)


def prune(root: Element, numbers: Mapping[Element, int], kept: Container[Element]) -> Node:
    """The `kept` elements and their text, without the wrappers that say nothing."""
    children = []
    for child in root:
        if child.tag == TEXT:
            children.append(Node(child, numbers.get(child), []))
        elif child in kept:
            node = prune(child, numbers, kept)
            children += node.children if _says_nothing(node) else [node]
    return Node(root, numbers.get(root), children)


def _says_nothing(node: Node) -> bool:
    return (
        node.number is None
        and len(node.children) <= 1
        and not any(child.element.tag == TEXT for child in node.children)
        and HANDLES.issuperset(node.element.keys())
    )
