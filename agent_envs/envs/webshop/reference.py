"""Reference solutions: one that shops from what the pages show, and one that knows the product."""

import copy
from collections.abc import Mapping

from agent_envs.core.actions import Call
from agent_envs.core.errors import NoReference
from agent_envs.envs.webshop.goals import Task
from agent_envs.envs.webshop.pages import BUY, FEATURES, NEXT, PREVIOUS, RESULTS_PER_PAGE, Item, Results, Section
from agent_envs.envs.webshop.products import Product
from agent_envs.envs.webshop.reward import best_choices, grade_exactly
from agent_envs.envs.webshop.visit import Visit, click_call, search_call

_BRACKETS_TO_SPACES = str.maketrans("[]", "  ")
_LONG_QUERY_WORDS = 100


def keywords(task: Task) -> str:
    """What the instruction of a generated task says about the product itself."""
    return " ".join((*task.goal.attributes, task.goal.target.query))


def shop_by_sight(task: Task, visit: Visit) -> Call:
    """The next step on a generated task: open the first listing that nothing seen so far rules out, and check it."""
    page = visit.page
    if isinstance(page, Section) and _may_fit(page.item.product, task, visit):
        return click_call(PREVIOUS)
    if isinstance(page, Item):
        product = page.product
        if not _may_fit(product, task, visit):
            return click_call(PREVIOUS)
        in_title = all(attribute in product.title.lower() for attribute in task.goal.attributes)
        if in_title or product.asin in visit.studied:
            return _choose_then_buy(page, dict(task.goal.options))
        return click_call(FEATURES)
    if isinstance(page, Results):
        for product in page.listed.values():
            if _may_fit(product, task, visit):
                return click_call(product.asin)
        if page.number * RESULTS_PER_PAGE < len(page.hits):
            return click_call(NEXT)
    return search_call(keywords(task))


def solvable(task: Task, visit: Visit, rounds: int) -> bool:
    """Whether shopping by sight gets a full score from here within the rounds."""
    visit = copy.copy(visit)
    for _ in range(rounds):
        visit.perform(shop_by_sight(task, visit))
        if visit.purchase:
            return grade_exactly(task.goal, visit.purchase).reward == 1
    return False


def _may_fit(product: Product, task: Task, visit: Visit) -> bool:
    goal, title = task.goal, product.title.lower()
    # A title names the type of thing that `query` holds.
    if product.query != goal.target.query or product.price > goal.price_cap:
        return False
    if any(contrary in title for contrary in task.contraries):
        return False
    if product.asin in visit.opened and any(value not in product.options[group] for group, value in goal.options):
        return False
    return product.asin not in visit.studied or all(attribute in product.attributes for attribute in goal.attributes)


def shop_by_key(task: Task, visit: Visit) -> Call:
    """The next step towards the product that an official goal was written for."""
    page, target = visit.page, task.goal.target
    if isinstance(page, Item) and page.product.asin == target.asin:
        choices = best_choices(task.goal)
        if visit.paper:
            choices = {group: value for group, value in choices.items() if _paper_can_click(page, group, value)}
        return _choose_then_buy(page, choices)
    if isinstance(page, Results):
        if target.asin.lower() in page.listed:
            return click_call(target.asin)
        if _rank(task, page.hits[page.number * RESULTS_PER_PAGE :]) is not None:
            return click_call(NEXT)
    return search_call(_finding_query(task))


def _finding_query(task: Task) -> str:
    """The title; or, if that does not put the product on the first page and more of its text does better, that text."""
    target = task.goal.target
    found = []
    for text in (target.title, target.search_text):
        query = " ".join(text.translate(_BRACKETS_TO_SPACES).split()[:_LONG_QUERY_WORDS])
        rank = _rank(task, task.catalogue.index.search(query))
        if rank is not None:
            found.append((rank, query))
            if rank < RESULTS_PER_PAGE:
                break
    if not found:
        raise NoReference(f"Searching for the text of {target.asin} does not find it among the first 50 results.")
    return min(found)[1]


def _rank(task: Task, hits: list[int]) -> int | None:
    asins = (product.asin for product in map(task.catalogue.product, hits))
    return next((rank for rank, asin in enumerate(asins) if asin == task.goal.target.asin), None)


def _paper_can_click(item: Item, group: str, value: str) -> bool:
    return (group, value) not in item.shadowed.values() and set(value).isdisjoint("[]\n")


def _choose_then_buy(item: Item, choices: Mapping[str, str]) -> Call:
    for choice in choices.items():
        if choice not in item.chosen.items():
            labels = {pair: label for label, pair in item.shadowed.items()}
            return click_call(labels.get(choice, choice[1]))
    return click_call(BUY)
