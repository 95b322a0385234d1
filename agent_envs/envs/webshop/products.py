"""A product, and how one is read from a record of WebShop's catalogue."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

CATEGORY_SEPARATOR = "\u203a"

_DEFAULT_PRICE = 100.0
_NOT_A_DIGIT = re.compile(r"[^\d.]")


class Product(NamedTuple):
    """`prices` is one price or the ends of a range. `query` and `category` say what type of thing it is."""

    asin: str
    title: str
    prices: Sequence[float]
    description: str
    bullets: Sequence[str]
    options: Mapping[str, Sequence[str]]
    attributes: Sequence[str]
    query: str
    category: str

    @property
    def price_tag(self) -> str:
        return " to ".join([f"${price}" for price in self.prices])

    @property
    def price(self) -> float:
        """What a purchase costs. Within a range it is drawn once and for all from the ASIN."""
        return self.prices[0] if len(self.prices) == 1 else random.Random(f"price {self.asin}").uniform(*self.prices)

    @property
    def category_path(self) -> list[str]:
        return [part.strip() for part in self.category.split(CATEGORY_SEPARATOR)]

    @property
    def search_text(self) -> str:
        options = ", and ".join([f"{name}: {', '.join(values)}" for name, values in self.options.items()])
        return " ".join((self.title, self.description, *self.bullets[:1], options))


def read_product(record: Mapping[str, Any], attributes: Sequence[str]) -> Product:
    """Raises `KeyError`, `TypeError`, `AttributeError` or `ValueError` if the record is malformed."""
    bullets = record.get("small_description") or ""
    groups = record.get("customization_options") or {}
    product = Product(
        asin=record["asin"],
        title=record["name"],
        prices=_prices(record.get("pricing")),
        description=record.get("full_description") or "",
        bullets=bullets if isinstance(bullets, list) else [bullets],
        options={
            name.lower(): [choice["value"].strip().replace("/", " | ").lower() for choice in choices]
            for name, choices in groups.items()
            if choices is not None
        },
        attributes=attributes,
        query=record["query"].lower().strip(),
        category=record.get("product_category") or "",
    )
    texts = (product.title, product.description, product.category, *product.bullets)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("name, full_description, small_description and product_category must be text")
    return product


def _prices(pricing: str | None) -> list[float]:
    if not pricing:
        return [_DEFAULT_PRICE]
    if not isinstance(pricing, str) or "$" not in pricing:
        raise ValueError(f"pricing must look like '$8.99' or '$8.99 - $14.99', not {pricing!r}")
    return [float(_NOT_A_DIGIT.sub("", amount)) for amount in pricing.split("$")[1:3]]
