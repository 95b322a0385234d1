"""Understands questions about a mystery.

A question is understood only if all its words fit one known form with one guess in it. Nothing is matched loosely,
because a wrong answer misleads the player for the rest of the episode while a refusal costs one round.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent_envs.envs.lateral.mysteries.mystery import Hero, Mystery, Plot, Role
from agent_envs.envs.lateral.mysteries.vocabulary import Term, Topic, read_table, topics
from agent_envs.envs.lateral.mysteries.words import HERO, NOT, nouns, stems, words_of

Shape = tuple[str, ...]

_GUESS = "X"
_SUBJECT = "S"
_MAX_QUESTION_LENGTH = 300
_MAX_TERM_WORDS = 5
_SENTENCE_END = re.compile(r"[.!]\s")
#: Splits "X broke in" so that it can be reordered as "Was it X that broke in?"
_AROUND_GUESS = re.compile(rf"(.*?)((?:{HERO} )?{_GUESS})(.*)")
#: What may stand between "not" and the guess that it negates.
_NEGATION_REACH = frozenset({"in", "work", HERO, *nouns(["as"])})


class Guess(NamedTuple):
    """Whether `term` is true of `role`, or with `negated` whether it is false."""

    role: Role
    term: Term
    negated: bool


def read_words(question: str, hero: Hero) -> Shape:
    """The words that matter in the question. Empty if it cannot be answered with a plain yes or no."""
    if "?" in question:
        question = _SENTENCE_END.split(question.partition("?")[0])[-1]
    if len(question) > _MAX_QUESTION_LENGTH:
        return ()
    own = (hero.name.lower(), hero.he, hero.him, hero.his)
    words = words_of(question)
    # People answer "Wasn't it a dog?" as if it had no negation, and logic answers the other way.
    if words[1:2] == [NOT] or words[:1] in (["who"], ["which"], ["where"]):
        return ()
    return nouns([HERO if word in own else "it" if word in ("he", "she") else word for word in words])


def find_guess(words: Shape, mystery: Mystery) -> Guess | None:
    """The question's meaning, if it has exactly one."""
    stemmed = stems(words)
    forms = _forms(mystery.plot)
    meanings = set()
    for start, end, topic, term in _term_spans(words):
        before, negated = _without_negation(stemmed[:start])
        for role, names_subject in forms.get((*before, _GUESS, *stemmed[end:]), ()):
            # A term that fits no answer may still be true of something else in the story, so it needs a subject.
            if role.topic is topic and (term.covers or names_subject):
                meanings.add(Guess(role, term, negated))
    return meanings.pop() if len(meanings) == 1 else None


def is_aside(words: Shape) -> bool:
    """Whether the question is about something that no plot settles, such as the weather."""
    return stems(words) in _asides()


def _without_negation(before: Shape) -> tuple[Shape, bool]:
    if NOT in before:
        place = before.index(NOT)
        if _NEGATION_REACH.issuperset(before[place + 1 :]):
            return before[:place] + before[place + 1 :], True
    return before, False


def _term_spans(words: Shape) -> Iterator[tuple[int, int, Topic, Term]]:
    lexicon = _lexicon()
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MAX_TERM_WORDS, len(words)) + 1):
            for topic, term in lexicon.get(words[start:end], ()):
                yield start, end, topic, term


@cache
def _lexicon() -> dict[Shape, list[tuple[Topic, Term]]]:
    lexicon = defaultdict(list)
    for topic in topics().values():
        for term in (*topic.answers, *topic.categories, *topic.traits):
            for name in term.names:
                lexicon[nouns(words_of(name))].append((topic, term))
    return dict(lexicon)


@cache
def _forms(plot: Plot) -> dict[Shape, list[tuple[Role, bool]]]:
    """The roles that each form asks about, and whether it names their subject."""
    forms = defaultdict(list)
    for role in plot.roles:
        subjects = (role.subject.format(name=HERO), *role.aliases)
        clefts = (f"it {found[2]} {found[1]} {found[3]}" for found in map(_AROUND_GUESS.match, role.forms) if found)
        for form in (f"{_SUBJECT} {_GUESS}", f"{_GUESS} {_SUBJECT}", *role.topic.forms, *role.forms, *clefts):
            for subject in subjects:
                forms[_shape(form.replace(_SUBJECT, subject))].append((role, _SUBJECT in form))
    return dict(forms)


@cache
def _asides() -> frozenset[Shape]:
    return frozenset(
        _shape(form.replace(_GUESS, detail))
        for aside in read_table("asides.toml")["asides"]
        for form in aside["forms"]
        for detail in aside["details"]
    )


@cache
def _shape(form: str) -> Shape:
    markers = {HERO.lower(): HERO, _GUESS.lower(): _GUESS}
    return stems(nouns([markers.get(word, word) for word in words_of(form)]))
