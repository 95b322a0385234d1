"""The values of user variables."""

from typing import Any

from agent_envs.envs.db.embedded.functions import convert
from agent_envs.envs.db.embedded.types import Type
from agent_envs.envs.db.engine import NotEmulated

_MAX_VARIABLES = 100


class Variables:
    """By lower-case name. They last for the episode."""

    def __init__(self) -> None:
        self.held: dict[str, tuple[Any, Type]] = {}

    @convert.takes_null
    def assign(self, name: str, value: Any, kind: str, scale: int) -> Any:
        if name not in self.held and len(self.held) >= _MAX_VARIABLES:
            raise NotEmulated("this many variables")
        self.held[name] = (value, Type(kind, scale))
        return value

    def recall(self, name: str, kind: str) -> Any:
        """The value as `kind`, since a statement fixes a variable's type before it assigns to it."""
        value, held = self.held.get(name, (None, Type(kind)))
        if value is None or held.kind == kind:
            return value
        if kind != "text":
            number = convert.leading_double(str(value))
            return convert.nearest_integer(number, 0) if kind == "integer" else number
        return convert.double_text(value) if held.kind == "double" else convert.decimal_text(value, held.scale)
