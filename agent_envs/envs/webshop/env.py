"""The Gymnasium face of WebShop."""

import os
import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.chat import Message
from agent_envs.core.data import data_hashes
from agent_envs.core.env import Check, Info, Outcome, TextEnv
from agent_envs.core.errors import Rejected
from agent_envs.core.syntax import Command
from agent_envs.core.text import excerpt, well_formed
from agent_envs.envs.webshop import official, upstream
from agent_envs.envs.webshop.generate import change_option, generate_task
from agent_envs.envs.webshop.goals import Task
from agent_envs.envs.webshop.nouns import SPACY_MODEL, Tagger, choose_tagger, spacy_is_installed
from agent_envs.envs.webshop.pages import SEARCH, Item, Start
from agent_envs.envs.webshop.reference import shop_by_key, shop_by_sight
from agent_envs.envs.webshop.reward import Grade, Purchase, attainable, grade_as_paper, grade_corrected, grade_exactly
from agent_envs.envs.webshop.visit import CLICK_ACTION, SEARCH_ACTION, Visit, click_call, search_call

_RULES = """\
You are buying one product in an online shop, for the customer whose instruction heads every page. [SEP] separates \
the parts of a page, and what you can click is listed below it.
- You can search from any page. Results come ten to a page, each as id, title and price. Click an id to open it.
- On a product's page, click one value in each option group that the customer cares about, such as a colour or a size. \
Its Features and Description pages tell what the title leaves out; "< Prev" goes back one page.
- Clicking "Buy Now" ends the task. The purchase is scored on the type of product, its attributes, the options that \
you chose and its price.
You have {rounds} actions, buying included. If you buy nothing, you score 0."""
_MAX_ARGUMENT_LENGTH = 10_000
_RANDOM_SEARCH_RATE = 0.1
_RANDOM_SEARCH_WORDS = 3


class WebShopEnv(TextEnv[Task]):
    """Search a shop, choose a product's options and buy it, to satisfy a customer's instruction.

    Args:
        nouns: How the reward finds the nouns of official titles: `"heuristic"`, `"spacy"`, or the path of a JSON file
            of nouns by ASIN. The default is spaCy under `rules="paper"` if it is installed, else the heuristic.
    """

    default_rounds = 10
    official_splits = (*official.SMALL_SPLITS, *official.FULL_SPLITS)
    actions = (
        Action(
            SEARCH_ACTION,
            "Search the shop.",
            Command("Action", "search", "[]"),
            (Param("keywords", "Words to look for in the products' text"),),
        ),
        Action(
            CLICK_ACTION,
            "Click a button, a product's id or an option value.",
            Command("Action", "click", "[]"),
            (Param("value", "One of the page's clickables"),),
        ),
    )
    data_files = (official.HUMAN_GOALS, *official.SMALL_CATALOGUE, *official.FULL_CATALOGUE)
    prompt_files = (upstream.PROMPT_FILE,)
    shared_by_forks = ("tagger",)

    def __init__(self, *, nouns: str | os.PathLike[str] | None = None, **options: Any) -> None:
        super().__init__(**options)
        if nouns is not None:
            self.tagger = choose_tagger(nouns)

    @cached_property
    def tagger(self) -> Tagger:
        return choose_tagger("spacy" if self.paper and spacy_is_installed() else "heuristic")

    def describe(self) -> str:
        return _RULES.format(rounds=self.max_rounds)

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Task:
        return generate_task(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Task]:
        return official.load_split(split)

    def load_file(self, path: Path) -> Mapping[str, Task]:
        return official.load_own(path, self.split)

    def begin(self, task: Task) -> str:
        if not (self.paper or self.generated):
            self.task = task._replace(goal=attainable(task.goal))
        self.visit = Visit(task.catalogue, self.paper)
        self.grade: Grade | None = None
        return self._observation()

    def act(self, call: Call) -> Outcome:
        (argument,) = call.arguments.values()
        if not 0 < len(argument) <= _MAX_ARGUMENT_LENGTH:
            return self._do_nothing(f"An action takes from 1 to {_MAX_ARGUMENT_LENGTH:,} characters.")
        if not self.visit.perform(call):
            return self._do_nothing(f"This page has no {excerpt(argument)!r} to click.")
        if purchase := self.visit.purchase:
            self.grade = self._grade(purchase)
            receipt = f"You bought {purchase.product.asin}. {_selection(purchase.chosen)}"
            return Outcome(well_formed(receipt), done=True, score=self.grade.reward)
        if isinstance(self.visit.page, Start) and argument.strip().lower() == SEARCH:
            hint = "" if self.paper else "The button does nothing by itself: use the search action with keywords.\n\n"
            return Outcome(hint + self._observation(), failed=True)
        return Outcome(self._observation())

    def _do_nothing(self, reason: str) -> Outcome:
        """Upstream shows the page again without a word."""
        if self.paper:
            return Outcome(self._observation(), failed=True)
        raise Rejected("invalid_action", f"{reason}\n\n{self._observation()}")

    def _observation(self) -> str:
        page = self.visit.page
        text = page.text(self.task.goal.instruction)
        if isinstance(page, Item) and page.product.options and not self.paper:
            text += f"\n\n{_selection(page.chosen)}"
        available = {"has_search_bar": isinstance(page, Start), "clickables": list(self.visit.clickables)}
        return well_formed(f"Observation:\n{text}\n\nAvailable Actions:\n{available}")

    def _grade(self, purchase: Purchase) -> Grade:
        if self.generated:
            return grade_exactly(self.task.goal, purchase)
        return (grade_as_paper if self.paper else grade_corrected)(self.task.goal, purchase, self.tagger)

    def read_paper(self, reply: str) -> Call:
        return upstream.read_reply(reply)

    def write(self, call: Call) -> str:
        return upstream.write_reply(call) if self.paper and self.protocol == "text" else super().write(call)

    def reference_call(self) -> Call:
        return (shop_by_sight if self.generated else shop_by_key)(self.task, self.visit)

    def random_call(self, rng: random.Random) -> Call:
        if isinstance(self.visit.page, Start) or rng.random() < _RANDOM_SEARCH_RATE:
            words = self.task.goal.instruction.split() or ["product"]
            return search_call(" ".join(rng.choices(words, k=_RANDOM_SEARCH_WORDS)))
        return click_call(rng.choice(self.visit.clickables))

    def change_requirement(self, rng: random.Random) -> str | None:
        change = change_option(self.task, self.visit, self.max_rounds - self.round, rng) if self.generated else None
        if change is None:
            return None
        self.task, correction = change
        return correction

    def available_actions(self) -> tuple[str, ...]:
        return self.visit.clickables

    def extra_info(self) -> Info:
        return {"has_search_bar": isinstance(self.visit.page, Start)}

    def metrics(self) -> Mapping[str, float]:
        return {"purchased": self.grade is not None} | (self.grade.metrics if self.grade else {})

    def tags(self) -> Mapping[str, str]:
        goal = self.task.goal
        tags = {"family": goal.family, "category": goal.target.category_path[0] or "none"}
        return tags if self.generated else tags | {"cluster": goal.target.asin, "nouns": self.tagger.method}

    def provenance(self) -> dict[str, str]:
        if self.generated:
            return {}
        provenance = super().provenance() | {"nouns": self.tagger.method}
        if self.tasks_path is None:
            return provenance | data_hashes((official.HUMAN_GOALS, *official.catalogue_files(self.split)))
        return (
            provenance if self.tasks_path.is_dir() else provenance | data_hashes(official.catalogue_files(self.split))
        )

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return [*upstream.opening(), {"role": "user", "content": self.task_text}, *messages[1:]]

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        if options.get("nouns") != "spacy":
            return []
        install = f"pip install 'agent-envs[spacy]' && python -m spacy download {SPACY_MODEL}"
        installed = spacy_is_installed()
        return [Check("spaCy", installed, f"{SPACY_MODEL} is installed" if installed else f"Run: {install}")]


def _selection(chosen: Mapping[str, str]) -> str:
    return f"Selected options: {'; '.join(f'{group}: {value}' for group, value in chosen.items()) or 'none'}"
