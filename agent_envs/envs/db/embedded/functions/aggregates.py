"""The aggregates that SQLite lacks."""

from typing import Any

from agent_envs.envs.db.embedded.collation import sort_key, value_key
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.functions import documents, encodings
from agent_envs.envs.db.embedded.runtime import MAX_VALUE_BYTES, Meter


class OnlyRow:
    """The value of a scalar subquery."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.values: list[Any] = []

    def step(self, value: Any) -> None:
        if self.values:
            self.meter.failure = error(1242)
            raise ValueError("a second row")
        self.values.append(value)

    def finalize(self) -> Any:
        return self.values[0]


class Variance:
    """Welford's recurrence, which MySQL uses too, so that the last digits agree."""

    def __init__(self, meter: Meter) -> None:
        self.count = self.sample = 0
        self.mean = self.squares = 0.0

    def step(self, value: float | None, sample: int) -> None:
        if value is not None:
            self.count, self.sample = self.count + 1, sample
            distance = float(value) - self.mean
            self.mean += distance / self.count
            self.squares += distance * (float(value) - self.mean)

    def finalize(self) -> float | None:
        return self.squares / (self.count - self.sample) if self.count > self.sample else None


class Bits:
    """BIT_AND, BIT_OR or BIT_XOR."""

    def __init__(self, meter: Meter) -> None:
        self.bits: int | str | None = None

    def step(self, value: int | None, name: str) -> None:
        if value is not None:
            symbol = {"BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^"}[name]
            before = -(symbol == "&") if self.bits is None else int(self.bits)
            self.bits = encodings.bitwise(symbol, before, int(value))

    def finalize(self) -> int | str | None:
        return self.bits


class JsonCollection:
    """JSON_ARRAYAGG of documents, or JSON_OBJECTAGG of keys and documents."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.parts: list[Any] = []
        self.length = self.arguments = 0

    def step(self, *parts: Any) -> None:
        self.parts += parts
        self.length, self.arguments = self.length + len(parts[-1]), len(parts)
        if None in parts or self.length > MAX_VALUE_BYTES:
            self.meter.failure = error(3158) if None in parts else error(1301, MAX_VALUE_BYTES)
            raise ValueError("not a document")

    def finalize(self) -> str:
        text = documents.json_array(*self.parts) if self.arguments == 1 else documents.json_object(*self.parts)
        self.meter.width = max(self.meter.width, len(text))
        return text


class GroupConcat:
    """`directions` has a letter for each sort key: a or d, in capitals for text under the default collation."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.items: dict[object, tuple[Any, ...]] = {}
        self.separator = self.directions = ""

    def step(self, text: str | None, separator: str, distinct: int, directions: str, *keys: Any) -> None:
        if text is not None:
            self.separator, self.directions = separator, directions
            self.items.setdefault(sort_key(text) if distinct else len(self.items), (text, *keys))

    def finalize(self) -> str | None:
        items = list(self.items.values())
        if self.directions:
            items.reverse()  # Among equal keys, MySQL puts the later row first.
        for index, direction in reversed(list(enumerate(self.directions, 1))):
            items.sort(key=lambda item: value_key(item[index], direction.isupper()), reverse=direction in "dD")
        limit, joined = self.meter.group_concat_bytes, bytearray()
        for index, item in enumerate(items):
            if len(joined) <= limit:
                joined += (self.separator * bool(index) + item[0]).encode()
        text = joined[:limit].decode(errors="ignore")
        self.meter.width = max(self.meter.width, len(text))
        if len(joined) > limit and self.meter.strict:
            self.meter.failure = error(1260)
            raise ValueError("cut short")
        return text if items else None
