"""Converts WebShop's JSON files, streaming, into the files that `store.py` opens."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from agent_envs.core.errors import InputError
from agent_envs.envs.webshop.indexing import IndexBuilder
from agent_envs.envs.webshop.products import read_product
from agent_envs.envs.webshop.search import tie_breakers
from agent_envs.envs.webshop.streaming import members

_MAX_ASIN_LENGTH = 10
_NO_ATTRIBUTES = ["DUMMY_ATTR"]
_PROGRESS_AFTER_SECONDS = 2
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = OFF;
    CREATE TABLE products (number INTEGER PRIMARY KEY, record TEXT);
    CREATE TABLE asins (asin TEXT PRIMARY KEY, number INTEGER) WITHOUT ROWID;
    CREATE TABLE templates (number INTEGER PRIMARY KEY, record TEXT);
    CREATE TABLE terms (term TEXT PRIMARY KEY, start INTEGER, stop INTEGER) WITHOUT ROWID;
"""


def convert(products: Path, attributes: Path | None, folder: Path) -> None:
    """Fill `folder` from an `items_shuffle` file and an `items_ins` file."""
    builder = IndexBuilder()
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as database:
        database.executescript(_SCHEMA)
        numbers = _copy_products(products, _read_annotations(attributes), database, builder)
        if not numbers:
            raise InputError(f"{products} holds no products. It must be a JSON list, like items_shuffle.json.")
        database.executemany("INSERT INTO asins VALUES (?, ?)", sorted(numbers.items()))
        tie_breakers(list(numbers)).tofile(folder / "tie_breakers")
        spans = _progress("storing search terms", iterable=builder.finish(), unit=" terms", unit_scale=True)
        database.execute("PRAGMA cache_size = -200000")
        database.executemany("INSERT INTO terms VALUES (?, ?, ?)", ((term, *span) for term, span in spans))
        database.commit()
    with (folder / "documents").open("wb") as documents, (folder / "weights").open("wb") as weights:
        for slab in _progress("writing the index", iterable=builder.slabs(), unit=" parts"):
            documents.write(slab[0])
            weights.write(slab[1])


def _copy_products(
    path: Path, annotations: dict[str, str], database: sqlite3.Connection, builder: IndexBuilder
) -> dict[str, int]:
    """Store and index each product. Returns their numbers by ASIN."""
    numbers: dict[str, int] = {}
    for position, record in enumerate(_stream(path, "[]"), 1):
        try:
            asin = record["asin"]
            if asin == "nan" or len(asin) > _MAX_ASIN_LENGTH or asin in numbers:
                continue
            attributes, *template = json.loads(annotations.pop(asin)) if asin in annotations else [_NO_ATTRIBUTES]
            product = read_product(record, attributes)
        except KeyError as error:
            raise InputError(f"{path}, item {position}: the field {error} is missing.") from error
        except (TypeError, AttributeError, ValueError) as error:
            raise InputError(f"{path}, item {position}: not a WebShop product ({error}).") from error
        number = numbers[asin] = len(numbers)
        database.execute("INSERT INTO products VALUES (?, ?)", (number, json.dumps(product)))
        if template:
            database.execute("INSERT INTO templates VALUES (?, ?)", (number, json.dumps(template)))
        builder.add(product.search_text)
    return numbers


def _read_annotations(path: Path | None) -> dict[str, str]:
    """Each product's attributes, then its synthetic instruction if it has one. As JSON, they take far less memory."""
    annotations = {}
    for asin, record in _stream(path, "{}") if path else ():
        match record:
            case {"instruction": str(instruction), "instruction_attributes": [*wanted]}:
                template = [instruction, wanted]
            case {"instruction": str()}:
                raise InputError(f"{path}, {asin}: an instruction needs a list of instruction_attributes.")
            case dict():
                template, wanted = [], []
            case _:
                raise InputError(f"{path}, {asin}: expected an object with a list of attributes.")
        attributes = record.get("attributes", _NO_ATTRIBUTES)
        if not isinstance(attributes, list) or not all(isinstance(text, str) for text in attributes + wanted):
            raise InputError(f"{path}, {asin}: attributes and instruction_attributes must be lists of strings.")
        annotations[asin] = json.dumps([attributes, *template])
    return annotations


def _stream(path: Path, brackets: str) -> Iterator[Any]:
    with _progress(f"reading {path.name}", total=path.stat().st_size, unit="B", unit_scale=True) as bar:
        yield from members(path, brackets, lambda position: bar.update(position - bar.n))


def _progress(description: str, **options: Any) -> Any:
    """A bar that appears only if the work takes a while, in logs as well: silence would look like a hang."""
    return tqdm(desc=f"WebShop, first use: {description}", delay=_PROGRESS_AFTER_SECONDS, mininterval=1, **options)
