"""A converted catalogue on disk: records in SQLite, postings in mapped arrays. All copies share both, read-only."""

import json
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent_envs.core.data import build_once, fingerprint
from agent_envs.core.errors import SetupError
from agent_envs.envs.webshop.catalogue import Catalogue
from agent_envs.envs.webshop.products import Product
from agent_envs.envs.webshop.search import Index

#: Raise this whenever the files or the analyser change.
_FORMAT = 1


class Store:
    """The files that `conversion.convert` wrote."""

    def __init__(self, folder: Path) -> None:
        # An immutable database takes no locks, so threads and forked workers can use one connection. A cached
        # statement cannot be shared by threads.
        address = f"{(folder / 'catalogue.sqlite').resolve().as_uri()}?immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False, cached_statements=0)
        index = Index(
            lru_cache(maxsize=8192)(self._span),
            _mapped(folder / "documents", np.int32),
            _mapped(folder / "weights", np.float32),
            _mapped(folder / "tie_breakers", np.int32),
        )
        self.catalogue = Catalogue(lru_cache(maxsize=1024)(self._product), index)

    def number(self, asin: str) -> int | None:
        """A product's place in the catalogue, if it is there."""
        row = self._row("SELECT number FROM asins WHERE asin = ?", asin)
        return row[0] if row else None

    def templates(self) -> Iterator[tuple[int, str, list[str]]]:
        """For each product that has synthetic goals: its number, their instruction and the attributes they ask for."""
        for number, record in self._database.execute("SELECT number, record FROM templates ORDER BY number"):
            instruction, attributes = json.loads(record)
            yield number, instruction, attributes

    def _product(self, number: int) -> Product:
        return Product(*json.loads(self._row("SELECT record FROM products WHERE number = ?", number)[0]))

    def _span(self, term: str) -> tuple[int, int] | None:
        span: tuple[int, int] | None = self._row("SELECT start, stop FROM terms WHERE term = ?", term)
        return span

    def _row(self, query: str, key: str | int) -> Any:
        return self._database.execute(query, (key,)).fetchone()


def open_store(products: Path, attributes: Path | None) -> Store:
    """The store of these files, converting them the first time."""

    def build(folder: Path) -> None:
        from agent_envs.envs.webshop.conversion import convert

        convert(products, attributes, folder)

    return _opened(build_once(f"webshop/{_FORMAT}-{fingerprint(filter(None, (products, attributes)))}", build))


@lru_cache(maxsize=8)
def _opened(folder: Path) -> Store:
    try:
        return Store(folder)
    except (OSError, ValueError, sqlite3.Error) as error:
        raise SetupError(f"Cannot open the catalogue in {folder} ({error}). Delete it to convert again.") from error


def _mapped(path: Path, dtype: type[np.generic]) -> NDArray[Any]:
    # Slices of a plain array are several times cheaper than those of a memmap.
    return np.asarray(np.memmap(path, dtype, "r"))
