"""The reference strategy: halve the candidates with categories, then name the answer."""

from collections.abc import Iterator
from functools import cache

from agent_envs.envs.lateral.mysteries.mystery import Fact
from agent_envs.envs.lateral.mysteries.vocabulary import Term, Topic


def best_term(topic: Topic) -> Term:
    """The most informative first question."""
    return _best_term(topic, _all_answers(topic))


def questions_for(fact: Fact) -> Iterator[Term]:
    """The terms to try, each chosen from the clue and the host's answers to those before it."""
    topic = fact.role.topic
    candidates = _all_answers(topic)
    if fact.clue:
        candidates = _narrowed(candidates, fact.clue, fact.holds(fact.clue))
    while True:
        term = _best_term(topic, candidates)
        yield term
        if term is fact.answer:
            return
        candidates = _narrowed(candidates, term, fact.holds(term))


@cache
def _all_answers(topic: Topic) -> frozenset[str]:
    return frozenset(answer.name for answer in topic.answers)


def _narrowed(candidates: frozenset[str], term: Term, yes: bool) -> frozenset[str]:
    return candidates & term.covers if yes else candidates - term.covers


@cache
def _best_term(topic: Topic, candidates: frozenset[str]) -> Term:
    # Answers come first, so that they win ties: naming one may also earn the point.
    terms = (term for term in (*topic.answers, *topic.categories) if term.covers & candidates)
    return min(terms, key=lambda term: abs(2 * len(term.covers & candidates) - len(candidates)))
