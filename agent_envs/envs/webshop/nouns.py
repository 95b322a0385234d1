"""The nouns of a title, which the reward uses to tell whether two products are the same type of thing."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from agent_envs.core.data import file_hash
from agent_envs.core.errors import InputError, SetupError, require
from agent_envs.core.files import read_json
from agent_envs.envs.webshop.analysis import STOP_WORDS
from agent_envs.envs.webshop.products import Product

SPACY_MODEL = "en_core_web_lg"

_WORD = re.compile(r"[^\W\d_]{2,}")


class Tagger(NamedTuple):
    """A way to find a product's nouns, and how results name it."""

    method: str
    nouns: Callable[[Product], Sequence[str]]


def spacy_is_installed() -> bool:
    return all(map(find_spec, ("spacy", SPACY_MODEL)))


def choose_tagger(choice: str | os.PathLike[str]) -> Tagger:
    """The tagger for the option `nouns`."""
    if choice == "heuristic":
        return Tagger("heuristic", _content_words)
    if choice == "spacy":
        return Tagger(f"spacy {SPACY_MODEL} {_spacy_pipeline().meta['version']}", _spacy_nouns)
    if isinstance(choice, str | os.PathLike) and (path := Path(choice).expanduser()).is_file():
        return _stored_tagger(path)
    raise InputError(f"nouns must be 'heuristic', 'spacy' or the path of a JSON file of nouns by ASIN, not {choice!r}.")


def _content_words(product: Product) -> list[str]:
    return [word for word in _WORD.findall(product.title.lower()) if word not in STOP_WORDS]


def _spacy_nouns(product: Product) -> list[str]:
    return [token.text.lower() for token in _spacy_pipeline()(product.title) if token.pos_ in ("NOUN", "PROPN")]


@cache
def _spacy_pipeline() -> Any:
    try:
        return require("spacy").load(SPACY_MODEL, exclude=["lemmatizer", "ner"])
    except OSError as error:
        raise SetupError(f"spaCy's model is missing. Get it with: python -m spacy download {SPACY_MODEL}") from error


def _stored_tagger(path: Path) -> Tagger:
    table = read_json(path)
    if not isinstance(table, dict):
        raise InputError(f"{path} must hold a JSON object that maps each ASIN to a list of nouns.")
    for asin, words in table.items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise InputError(f"{path}, {asin}: expected a list of nouns.")

    def nouns(product: Product) -> list[str]:
        if product.asin not in table:
            raise SetupError(f"{path} has no nouns for the product {product.asin}. It must cover the whole catalogue.")
        return [word.lower() for word in table[product.asin]]

    return Tagger(f"stored {file_hash(path)[:12]}", nouns)
