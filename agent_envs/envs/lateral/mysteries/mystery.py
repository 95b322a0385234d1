"""A mystery: a plot, its main character and the facts to find."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from agent_envs.envs.lateral.mysteries.vocabulary import Term, Topic, read_table, topics, without_article


class Hero(NamedTuple):
    """The main character."""

    name: str
    he: str
    him: str
    his: str

    def fill(self, template: str, **facts: str) -> str:
        """The template with this character's name and pronouns."""
        return template.format(name=self.name, he=self.he, He=self.he.title(), him=self.him, his=self.his, **facts)


@dataclass(frozen=True, eq=False)
class Role:
    """A gap in a plot, such as its thief, and the ways to ask about it."""

    topic: Topic
    subject: str
    aliases: tuple[str, ...]
    forms: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Plot:
    """Templates of a story and its truth."""

    name: str
    story: str
    truth: str
    roles: tuple[Role, ...]
    held_out: bool


class Fact(NamedTuple):
    """What fills a role. The player is told of the `clue` whether it is true; a `given` fact is told outright."""

    role: Role
    answer: Term
    clue: Term | None = None
    given: bool = False

    def holds(self, term: Term) -> bool:
        return self.answer.name in term.covers


@dataclass(frozen=True)
class Mystery:
    """One generated task."""

    plot: Plot
    hero: Hero
    facts: tuple[Fact, ...]

    @property
    def hidden(self) -> tuple[Fact, ...]:
        """The key points, in order."""
        return tuple(fact for fact in self.facts if not fact.given)

    def subject(self, role: Role) -> str:
        return self.hero.fill(role.subject)

    def phrase(self, role: Role, term: Term) -> str:
        """A term as it follows "was"."""
        return f"{self.hero.his} {without_article(term.name)}" if role.topic.owned and term.is_answer else term.name

    def question(self, role: Role, term: Term) -> str:
        return f"Was {self.subject(role)} {self.phrase(role, term)}?"

    def statement(self, fact: Fact, term: Term) -> str:
        """The true sentence about this fact and term."""
        subject, verb = self.subject(fact.role), "was" if fact.holds(term) else "was not"
        return f"{subject[0].upper()}{subject[1:]} {verb} {self.phrase(fact.role, term)}."


@cache
def plots() -> tuple[Plot, ...]:
    """Every plot, held out or not."""
    return tuple(
        Plot(
            plot["name"],
            plot["story"],
            plot["truth"],
            tuple(
                Role(topics()[topic], role["subject"], tuple(role.get("aliases", ())), tuple(role.get("forms", ())))
                for topic, role in plot["facts"].items()
            ),
            plot.get("held_out", False),
        )
        for plot in read_table("plots.toml")["plots"]
    )
