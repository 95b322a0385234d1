"""Products with their search index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from agent_envs.envs.webshop.indexing import IndexBuilder
from agent_envs.envs.webshop.products import Product
from agent_envs.envs.webshop.search import Index, tie_breakers


@dataclass(frozen=True)
class Catalogue:
    """`product` takes the number that `index` knows a product by. It is read-only, so copies share it."""

    product: Callable[[int], Product]
    index: Index

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def in_memory(products: Sequence[Product]) -> Catalogue:
    """A catalogue of a few products."""
    builder = IndexBuilder()
    for product in products:
        builder.add(product.search_text)
    spans = dict(builder.finish())
    documents, weights = map(np.concatenate, zip(*builder.slabs(), strict=True))
    order = tie_breakers([product.asin for product in products])
    return Catalogue(products.__getitem__, Index(spans.get, documents, weights, order))
