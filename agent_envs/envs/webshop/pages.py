"""The shop's pages. They never change: a click returns another page, so forks and plans share them freely."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from agent_envs.envs.webshop.catalogue import Catalogue
from agent_envs.envs.webshop.products import Product

SEARCH = "search"
BACK = "back to search"
PREVIOUS = "< prev"
NEXT = "next >"
FEATURES = "features"
BUY = "buy now"
RESULTS_PER_PAGE = 10

_ITEM_BUTTONS = (BACK, PREVIOUS, "description", FEATURES, "reviews", BUY)
_SEPARATOR = " [SEP] "


class Page:
    """`clickables` are upstream's, in its order."""

    clickables: tuple[str, ...]

    def text(self, instruction: str) -> str:
        return _SEPARATOR.join(map(str.strip, self._segments(instruction)))

    def click(self, label: str) -> Page:
        """Where one of `clickables` leads. Buying is not a page."""
        return Start() if label == BACK else self._follow(label)

    def _segments(self, instruction: str) -> list[str]:
        return ["Instruction:", instruction, "Back to Search", *self._body()]

    def _body(self) -> list[str]:
        raise NotImplementedError

    def _follow(self, label: str) -> Page:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Start(Page):
    clickables = (SEARCH,)

    def _segments(self, instruction: str) -> list[str]:
        return ["WebShop", "Instruction:", instruction, "Search"]


class Results(Page):
    def __init__(self, catalogue: Catalogue, hits: list[int], number: int = 1) -> None:
        self.catalogue, self.hits, self.number = catalogue, hits, number
        products = map(catalogue.product, hits[(number - 1) * RESULTS_PER_PAGE : number * RESULTS_PER_PAGE])
        self.listed = {product.asin.lower(): product for product in products}
        self._turns = (PREVIOUS, NEXT) if number > 1 else (NEXT,)
        self.clickables = (BACK, *self._turns, *self.listed)

    def _body(self) -> list[str]:
        segments = [f"Page {self.number} (Total results: {len(self.hits)})", *map(str.title, self._turns)]
        for product in self.listed.values():
            segments += (product.asin, product.title, product.price_tag)
        return segments

    def _follow(self, label: str) -> Page:
        if label in self._turns:
            return Results(self.catalogue, self.hits, self.number + (1 if label == NEXT else -1))
        return Item(self, self.listed[label], {})


@dataclass(frozen=True)
class Item(Page):
    results: Results
    product: Product
    chosen: Mapping[str, str]

    @cached_property
    def group_of(self) -> dict[str, str]:
        """The group that a click on each value sets: the last that has it."""
        return {value: group for group, values in self.product.options.items() for value in values}

    @cached_property
    def clickables(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*_ITEM_BUTTONS, *[value for value in self.group_of if value not in _ITEM_BUTTONS])

    @cached_property
    def shadowed(self) -> dict[str, tuple[str, str]]:
        """The (group, value) pairs that a click on the value does not choose, each under a longer label."""
        return {
            f"{group}: {value}".strip(): (group, value)
            for group, values in self.product.options.items()
            for value in values
            if self.group_of[value] != group or value in _ITEM_BUTTONS or value in ("", SEARCH)
        }

    def choose(self, group: str, value: str) -> Item:
        return Item(self.results, self.product, {**self.chosen, group: value})

    def _body(self) -> list[str]:
        segments = ["< Prev"]
        for group, values in self.product.options.items():
            segments += (group, *values)
        buttons = map(str.title, _ITEM_BUTTONS[2:])
        return [*segments, self.product.title, f"Price: {self.product.price_tag}", "Rating: N.A.", *buttons]

    def _follow(self, label: str) -> Page:
        if label == PREVIOUS:
            return self.results
        return Section(self, label) if label in _ITEM_BUTTONS else self.choose(self.group_of[label], label)


@dataclass(frozen=True)
class Section(Page):
    """An item's description, features or reviews. WebShop has no reviews."""

    item: Item
    name: str

    clickables = (BACK, PREVIOUS)

    def _body(self) -> list[str]:
        product = self.item.product
        if self.name == "description" and product.description:
            return ["< Prev", product.description]
        return ["< Prev", *(product.bullets if self.name == FEATURES else ())]

    def _follow(self, label: str) -> Page:
        return self.item
