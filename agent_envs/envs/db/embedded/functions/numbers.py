"""Arithmetic on integers, decimals and doubles."""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import Any

from agent_envs.envs.db.embedded.errors import Warned, error
from agent_envs.envs.db.embedded.functions.convert import EXACT, Number, exact, quantize, storable, takes_null
from agent_envs.envs.db.engine import NotEmulated

_ON_DOUBLES: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
}
_ON_DECIMALS = {
    "+": EXACT.add,
    "-": EXACT.subtract,
    "*": EXACT.multiply,
    "/": EXACT.divide,
    "%": EXACT.remainder,
    "DIV": EXACT.divide_int,
}
_MAX_PLACES = 30


def _finite(number: float) -> float:
    if math.isinf(number):
        raise error(1690, "DOUBLE")
    return number


def _check_divisor(symbol: str, divisor: Number) -> None:
    if not divisor and symbol in ("/", "%", "DIV"):
        raise Warned(None, 1365)


def double_arithmetic(symbol: str, left: Number, right: Number) -> float:
    _check_divisor(symbol, right)
    return _finite(_ON_DOUBLES[symbol](float(left), float(right)))


def decimal_arithmetic(symbol: str, left: Number, right: Number, places: int) -> float:
    """A quotient keeps `places` digits, more than its type shows."""
    _check_divisor(symbol, right)
    result = _ON_DECIMALS[symbol](exact(left), exact(right))
    return _finite(float(quantize(str(result), places, ROUND_DOWN) if symbol == "/" else result))


def integer_arithmetic(symbol: str, left: Number, right: Number, unsigned: int) -> int | str:
    _check_divisor(symbol, right)
    if type(left) is type(right) is int and symbol in "+-*":
        result = int(_ON_DOUBLES[symbol](left, right))
    else:
        result = int(_ON_DECIMALS[symbol](exact(left), exact(right)))
    if not (0 <= result < 2**64 if unsigned else -(2**63) <= result < 2**63):
        raise error(1690, "BIGINT UNSIGNED" if unsigned else "BIGINT")
    return storable(result)


def round_exact(number: Number, places: int, truncate: int) -> float:
    places = max(-_MAX_PLACES, min(places, _MAX_PLACES))
    return float(quantize(number, places, ROUND_DOWN if truncate else ROUND_HALF_UP))


def round_double(number: float, places: int, truncate: int) -> float:
    if abs(places) > 300:
        return number if places > 0 else 0.0
    whole: Callable[[float], Any] = math.trunc if truncate else round
    factor = 10.0 ** abs(places)
    if places < 0:
        return float(whole(number / factor) * factor)
    return number if math.isinf(number * factor) else math.copysign(whole(number * factor) / factor, number)


def tidy(number: float) -> float:
    """Remove the binary noise from a sum of decimals."""
    return float(f"{number:.14g}") if abs(number) < 1e11 else number


def floor(number: Number) -> float:
    return float(math.floor(float(number)))


def ceiling(number: Number) -> float:
    return math.copysign(math.ceil(float(number)), float(number))


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


def power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        raise error(1690, "DOUBLE") from None


def logarithm(first: float, second: float | None = None) -> float:
    return math.log(first) if second is None else math.log(second) / math.log(first)


def pi() -> float:
    return math.pi


def with_commas(number: Number, places: int) -> str:
    rounded: Decimal = quantize(number, max(0, min(places, _MAX_PLACES)))
    return f"{rounded:,f}"


def with_local_marks(number: Number, places: int, locale: str) -> str:
    if locale not in ("en_US", "en_GB", "de_DE"):
        raise NotEmulated("this locale")
    text = with_commas(number, places)
    return text.translate(str.maketrans(",.", ".,")) if locale == "de_DE" else text


@takes_null
def interval_index(number: float | None, *bounds: float | None) -> int:
    if number is None:
        return -1
    return next((index for index, bound in enumerate(bounds) if bound is not None and number < bound), len(bounds))
