"""Grades a purchase."""

from collections.abc import Mapping
from typing import NamedTuple

from agent_envs.envs.webshop.goals import Goal
from agent_envs.envs.webshop.matching import similar, similar_options
from agent_envs.envs.webshop.nouns import Tagger
from agent_envs.envs.webshop.products import Product


class Purchase(NamedTuple):
    """A product, the value chosen in each option group, and what was paid."""

    product: Product
    chosen: Mapping[str, str]
    price: float


class Grade(NamedTuple):
    """How far the product is the right type of thing, and which of the goal's demands the purchase meets."""

    type_match: float
    attributes: list[bool]
    options: list[bool]
    affordable: bool

    @property
    def reward(self) -> float:
        demands = [*self.attributes, *self.options, self.affordable]
        return sum(demands) / len(demands) * self.type_match

    @property
    def metrics(self) -> dict[str, float]:
        demands = {"attribute_match": self.attributes, "option_match": self.options, "price_match": [self.affordable]}
        return {"type_match": self.type_match} | {name: sum(met) / len(met) for name, met in demands.items() if met}


def grade_exactly(goal: Goal, purchase: Purchase) -> Grade:
    """For generated shops, where the facts about each product are known."""
    return Grade(
        float(purchase.product.query == goal.target.query),
        [attribute in purchase.product.attributes for attribute in goal.attributes],
        [purchase.chosen.get(group) == value for group, value in goal.options],
        purchase.price <= goal.price_cap,
    )


def grade_as_paper(goal: Goal, purchase: Purchase, tagger: Tagger) -> Grade:
    """Upstream's reward. It compares a synthetic goal's whole (group, value) pair with each chosen value."""
    wanted = [(group, value) if goal.family == "synthetic" else value for group, value in goal.options]
    return Grade(
        _type_match(goal.target, purchase.product, tagger),
        [_has_attribute(purchase.product, attribute) for attribute in goal.attributes],
        [any(similar_options(option, value) for value in purchase.chosen.values()) for option in wanted],
        purchase.price <= goal.price_cap,
    )


def grade_corrected(goal: Goal, purchase: Purchase, tagger: Tagger) -> Grade:
    """Upstream's reward, except that the product a goal was written for always fits it."""
    is_target = purchase.product.asin == goal.target.asin
    return Grade(
        1.0 if is_target else _type_match(goal.target, purchase.product, tagger),
        [is_target or _has_attribute(purchase.product, attribute) for attribute in goal.attributes],
        [_has_option(purchase, group, value) for group, value in goal.options],
        purchase.price <= goal.price_cap,
    )


def best_choices(goal: Goal) -> dict[str, str]:
    """The values to choose on the goal's own product, by group."""
    groups = goal.target.options
    offers = [(group, value) for group, values in groups.items() for value in values]
    ways = [
        [(group, value) for group, value in offers if value == wanted and named in ("", group)]
        or [(group, value) for group, value in offers if similar_options(wanted, value)]
        for named, wanted in goal.options
    ]
    choices: dict[str, str] = {}
    for candidates in sorted(ways, key=len):
        choices.update([(group, value) for group, value in candidates if group not in choices][:1])
    return choices


def attainable(goal: Goal) -> Goal:
    """The goal without the options that its own product cannot be bought with."""
    best = Purchase(goal.target, best_choices(goal), 0.0)
    return goal._replace(options=[option for option in goal.options if _has_option(best, *option)])


def _has_option(purchase: Purchase, group: str, wanted: str) -> bool:
    if wanted in purchase.product.options.get(group, ()):
        # The goal names this very choice, so "x-large" does not pass for "large".
        return purchase.chosen.get(group) == wanted
    return any(value == wanted or similar_options(wanted, value) for value in purchase.chosen.values())


def _has_attribute(product: Product, wanted: str) -> bool:
    texts = (product.title, " ".join(product.bullets), product.description)
    return any(wanted in text.lower() for text in texts) or any(similar(own, wanted) for own in product.attributes)


def _type_match(target: Product, bought: Product, tagger: Tagger) -> float:
    nouns = tagger.nouns(target)
    overlap = len(set(nouns).intersection(tagger.nouns(bought))) / len(nouns) if nouns else 0.2
    if overlap < 0.1:
        return 0.1 if overlap else 0.0
    related = target.query == bought.query or len(set(target.category_path) & set(bought.category_path)) >= 2
    return 1.0 if related or overlap > 0.2 else 0.5
