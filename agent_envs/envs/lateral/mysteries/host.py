"""The rule-based host."""

from collections.abc import Sequence
from functools import cache

from agent_envs.envs.lateral.mysteries.mystery import Mystery
from agent_envs.envs.lateral.mysteries.narrowing import questions_for
from agent_envs.envs.lateral.mysteries.questions import find_guess, is_aside, read_words
from agent_envs.envs.lateral.mysteries.vocabulary import Topic, without_article
from agent_envs.envs.lateral.puzzle import Ruling, Verdict
from agent_envs.envs.lateral.wording import ENGLISH

NAME = "rule-based"

RULES = (
    "The host follows rules, and says so when it does not understand. It understands:\n"
    '- A form listed below the story, with one answer or one category as X: "Was the visitor a rodent?"\n'
    '- Common synonyms and plain rewordings: "Was the visitor a chimp?", "Did she work in medicine?"\n'
    '- Negation: "Was the visitor not a bird?" gets Yes if the visitor was not a bird.\n'
    "A question with several guesses in it gets no answer. A key point is found when you name its exact answer. "
    "There are too many answers to try in turn, so narrow them down with categories first."
)


class RuleHost:
    """Answers from the hidden facts of one mystery."""

    def __init__(self, mystery: Mystery) -> None:
        self.mystery = mystery
        #: Pairs of a topic and a term, whose answers the player has.
        self._known = {(fact.role.topic.name, fact.clue.name) for fact in mystery.facts if fact.clue}

    def rule(self, question: str, unfound: Sequence[int]) -> Ruling:
        words = read_words(question, self.mystery.hero)
        guess = find_guess(words, self.mystery)
        if guess is None:
            return ENGLISH.ruling(Verdict.IRRELEVANT) if is_aside(words) else self._not_understood(unfound)
        fact = next(fact for fact in self.mystery.facts if fact.role is guess.role)
        if fact.answer.name in guess.term.unsettled:
            return self._not_understood(unfound)
        verdict = Verdict.YES if fact.holds(guess.term) != guess.negated else Verdict.NO
        asked = (fact.role.topic.name, guess.term.name)
        if fact.given or asked in self._known:
            return Ruling(ENGLISH.verdicts[verdict])  # Rewording what is known must not raise the metrics.
        self._known.add(asked)
        is_exact = guess.term is fact.answer
        return ENGLISH.ruling(verdict, [point for point in unfound if is_exact and self.mystery.hidden[point] is fact])

    def next_question(self, point: int) -> str:
        """The reference's next question about a key point that is not yet found."""
        fact = self.mystery.hidden[point]
        term = next(term for term in questions_for(fact) if (fact.role.topic.name, term.name) not in self._known)
        return self.mystery.question(fact.role, term)

    def _not_understood(self, unfound: Sequence[int]) -> Ruling:
        facts = [self.mystery.hidden[point] for point in unfound] or self.mystery.hidden
        forms = " ".join(f'"Was {self.mystery.subject(fact.role)} X?"' for fact in facts)
        text = f"I do not understand that question. Ask about exactly one listed answer or category, as X in: {forms}"
        return Ruling(text, understood=False)


def guide(mystery: Mystery) -> str:
    """The form of question for each key point, with all its answers and categories."""
    return "\n\n".join(
        f'Key point {number}: "Was {mystery.subject(fact.role)} X?"\n{_listing(fact.role.topic)}'
        for number, fact in enumerate(mystery.hidden, 1)
    )


@cache
def _listing(topic: Topic) -> str:
    lines = (f"- {term.name}: {', '.join(map(without_article, term.members))}" for term in topic.categories)
    return "\n".join(lines)
