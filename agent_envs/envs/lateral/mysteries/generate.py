"""Draws mysteries."""

import random

from agent_envs.envs.lateral.mysteries.mystery import Fact, Hero, Mystery, Plot, plots
from agent_envs.envs.lateral.mysteries.narrowing import best_term, questions_for
from agent_envs.envs.lateral.puzzle import Puzzle

_WOMEN = ("Mara", "Ines", "Yuki", "Amara", "Greta", "Leila", "Priya", "Noor", "Sofia", "Wanda", "Chloe", "Zanele")
_MEN = ("Tomas", "Idris", "Kenji", "Pavel", "Omar", "Felix", "Ravi", "Anton", "Diego", "Kwame", "Henrik", "Lucas")
_HEROES = (*(Hero(name, "she", "her", "her") for name in _WOMEN), *(Hero(name, "he", "him", "his") for name in _MEN))
#: By level: how many facts are hidden, and how many of those come with a clue.
_HIDDEN_AND_CLUES = {1: (3, 2), 2: (3, 1), 3: (3, 0), 4: (4, 2), 5: (4, 0)}
_MAX_REFERENCE_QUESTIONS = 24


def generate(rng: random.Random, level: int, held_out: bool) -> Puzzle:
    """A mystery that narrowing down solves within the round limit. Held-out mysteries have plots of their own."""
    plot = rng.choice([plot for plot in plots() if plot.held_out == held_out])
    hero = rng.choice(_HEROES)
    while True:
        mystery = Mystery(plot, hero, _draw_facts(rng, plot, level))
        if sum(1 for fact in mystery.hidden for _ in questions_for(fact)) <= _MAX_REFERENCE_QUESTIONS:
            return _tell(mystery)


def _draw_facts(rng: random.Random, plot: Plot, level: int) -> tuple[Fact, ...]:
    hidden_count, clue_count = _HIDDEN_AND_CLUES[level]
    hidden = rng.sample(plot.roles, hidden_count)
    return tuple(
        Fact(
            role,
            rng.choice(role.topic.answers),
            best_term(role.topic) if role in hidden[:clue_count] else None,
            given=role not in hidden,
        )
        for role in plot.roles
    )


def _tell(mystery: Mystery) -> Puzzle:
    story = mystery.hero.fill(mystery.plot.story)
    known = [
        mystery.statement(fact, term) for fact in mystery.facts if (term := fact.answer if fact.given else fact.clue)
    ]
    if known:
        story += "\nAlready known: " + " ".join(known)
    answers = {fact.role.topic.name: mystery.phrase(fact.role, fact.answer) for fact in mystery.facts}
    key_points = tuple(mystery.statement(fact, fact.answer) for fact in mystery.hidden)
    return Puzzle(story, mystery.hero.fill(mystery.plot.truth, **answers), key_points, mystery=mystery)
