"""Prices, and the limit on what a run may spend."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from agent_envs.core.errors import InputError

Amount = TypeVar("Amount", float, NDArray[Any])


class Prices(NamedTuple):
    """Money for a million input tokens and for a million output tokens, in any one currency."""

    input: float
    output: float

    def cost(self, input_tokens: Amount, output_tokens: Amount) -> Amount:
        money: Amount = (input_tokens * self.input + output_tokens * self.output) / 1e6
        return money


@dataclass(frozen=True)
class Budget:
    """Limits on the policy's tokens and money, over every start of the same run."""

    tokens: int | None = None
    money: float | None = None
    prices: Prices | None = None

    def __post_init__(self) -> None:
        for name, limit in (("tokens", self.tokens), ("money", self.money)):
            if limit is not None and not limit > 0:
                raise InputError(f"A budget in {name} must be above 0, not {limit!r}.")
        if self.money is not None and self.prices is None:
            raise InputError("A budget in money needs the prices of input and output tokens.")
        if self.prices is not None and not all(price >= 0 for price in self.prices):
            raise InputError(f"Prices cannot be negative: {tuple(self.prices)}.")

    @property
    def limited(self) -> bool:
        return self.tokens is not None or self.money is not None

    def share(self, input_tokens: int, output_tokens: int) -> float:
        """The fraction of the tighter limit that these tokens use."""
        of_tokens = (input_tokens + output_tokens) / self.tokens if self.tokens else 0.0
        of_money = self.prices.cost(input_tokens, output_tokens) / self.money if self.money and self.prices else 0.0
        return max(of_tokens, of_money)
