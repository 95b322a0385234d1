"""Writes a made-up catalogue with the format, size and text statistics of WebShop's full one.

    python -m benchmarks.webshop_catalogue FOLDER [--products 1181436]

FOLDER then serves as AGENT_ENVS_DATA. The model is WebShop's 1,000 real products, which give a search index 108 terms
each, 68 of them distinct, from a vocabulary of 12,000. Words follow a Zipf law with a long tail, and recur within a
product and within its type.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

FULL_SIZE = 1_181_436
HUMAN_GOALS = 12_087

_VOCABULARY = 4_000_000
_TYPES = 300
_STOP_WORDS = ["the", "and", "for", "with", "of", "to", "a", "is", "in"]
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
_ENDINGS = ["n", "t", "rs", "ting", "ck", "ld", "m", "nded"]
_COLOURS = ["black", "white", "navy", "red", "grey", "green", "pink", "blue", "brown", "purple", "khaki", "wine"]
_SIZES = ["x-small", "small", "medium", "large", "x-large", "xx-large", "3x-large", "4x-large"]
_IMAGE = "https://images.example/images/I/41fbRZ6LKlL._AC_SL1500_.jpg"


def _word(rank: int) -> str:
    word = _ENDINGS[rank % len(_ENDINGS)]
    rank = rank // len(_ENDINGS) + 1
    while rank:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        word = _SYLLABLES[syllable] + word
    return word


class Writer:
    """Draws products, their attributes and instructions for them."""

    def __init__(self, count: int) -> None:
        self.rng = np.random.default_rng(0)
        ranks = np.arange(min(_VOCABULARY, 500 * count))
        self.words = np.array([*_STOP_WORDS, *map(_word, ranks.tolist())], dtype=object)
        frequencies = 1 / (ranks + 18) / (1 + ranks / 2500) ** 0.75
        self.cumulative = np.cumsum(frequencies / frequencies.sum())
        self.type_words = self._draw(_TYPES * 60).reshape(_TYPES, -1)

    def _draw(self, count: int) -> np.ndarray:
        return np.searchsorted(self.cumulative[:-1], self.rng.random(count)) + len(_STOP_WORDS)

    def _text(self, kind: int, count: int) -> list[str]:
        """Words of which a fifth are stop words, and others belong to the type or repeat an earlier one."""
        ranks = self._draw(count)
        source, pick = self.rng.random((2, count))
        ranks = np.where(source < 0.15, self.type_words[kind][(pick**2 * 60).astype(int)], ranks)
        ranks = np.where((source > 0.5) & (source < 0.8), ranks[(pick**2 * np.arange(count)).astype(int)], ranks)
        return self.words[np.where(source > 0.8, (pick * len(_STOP_WORDS)).astype(int), ranks)].tolist()

    def product(self, number: int) -> tuple[dict, list[str]]:
        """A record of items_shuffle.json, and the product's attributes."""
        kind, cents, colours, sizes = self.rng.integers((0, 300, -12, -12), (_TYPES, 20_000, 13, 9)).tolist()
        length = int(self.rng.exponential(105))
        words = self._text(kind, 20 + length + 5 * 25)
        features = words[20 + length :]
        options = {"Color": _COLOURS[: max(colours, 0)], "Size": _SIZES[: max(sizes, 0)]}
        record = {
            "name": " ".join(words[:20]).title(),
            "product_information": {f"Detail {index}": " ".join(words[index : index + 5]) for index in range(12)},
            "brand": f"Brand: {words[0]}",
            "fast_track_message": " ".join(features[:110]),
            "full_description": " ".join(words[20 : 20 + length]).replace("ck ", "ck, ").replace("ld ", "ld. "),
            "pricing": f"${cents / 100:.2f}" + (f" - ${cents / 70:.2f}" if sizes > 0 else ""),
            "images": [_IMAGE] * 6,
            "product_category": f"Department {kind % 5} › Aisle {kind % 40} › Shelf {kind}",
            "average_rating": 4.5,
            "small_description": [" ".join(features[start : start + 25]) for start in range(0, 125, 25)],
            "small_description_old": " ".join(features[:100]),
            "customization_options": {
                name: [{"is_selected": False, "value": value, "price": 0, "image": _IMAGE} for value in values] or None
                for name, values in options.items()
            },
            "asin": f"B{number * 2_654_435_761 % 16**9:09X}",
            "category": f"department {kind % 5}",
            "query": f"type {kind}",
            "page": number % 400,
        }
        return record, [" ".join(features[start : start + 2]) for start in range(0, 2 * (number % 7 + 1), 2)]


def _instruction(record: dict, attributes: list[str]) -> dict:
    chosen = {name: values[-1]["value"] for name, values in record["customization_options"].items() if values}
    wishes = "".join(f", {name.lower()} {value}" for name, value in chosen.items())
    product = " ".join(record["name"].lower().split()[1:9])
    return {
        "asin": record["asin"],
        "instruction": f"i am looking for {product} that is {' and '.join(attributes[:2])}{wishes}.",
        "instruction_attributes": attributes[:2],
        "instruction_options": list(chosen.values()),
    }


def _records(count: int) -> Iterator[tuple[int, dict, list[str]]]:
    writer = Writer(count)
    for number in tqdm(range(count), unit=" products", delay=2, mininterval=5):
        yield number, *writer.product(number)


def write_catalogue(data_folder: Path, count: int) -> None:
    """Write the three files of the full catalogue below `data_folder`."""
    folder = data_folder / "webshop"
    folder.mkdir(parents=True)
    instructions = {}
    with (folder / "items_shuffle.json").open("w") as products, (folder / "items_ins_v2.json").open("w") as annotations:
        for number, record, attributes in _records(count):
            asin = record["asin"]
            annotation = {"attributes": attributes}
            if number % 3 == 0:
                annotation |= {"instruction": f"Find me {record['query']}", "instruction_attributes": attributes}
            products.write((", " if number else "[") + json.dumps(record))
            annotations.write(f'{", " if number else "{"}"{asin}": {json.dumps(annotation)}')
            if number % max(count // HUMAN_GOALS, 1) == 0 and len(instructions) < HUMAN_GOALS:
                instructions[asin] = [_instruction(record, attributes)]
        products.write("]")
        annotations.write("}")
    (folder / "items_human_ins.json").write_text(json.dumps(instructions))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=FULL_SIZE)
    arguments = parser.parse_args()
    write_catalogue(arguments.folder, arguments.products)
