"""Conversions between text and numbers."""

import math
import re
import struct
import sys
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any, TypeVar

from agent_envs.envs.db.embedded.errors import Warned

Number = int | float | str
Function = TypeVar("Function", bound=Callable[..., Any])

EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
NUMBER = re.compile(r"[ \t\n\r]*+([+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)")
_INTEGER = re.compile(r"[ \t]*+([+-]?)0*([0-9]{1,30})")


def takes_null(function: Function) -> Function:
    """Mark a function that is called even when an argument is NULL."""
    vars(function)["takes_null"] = True
    return function


def exact(number: Number) -> Decimal:
    return Decimal(str(number))


@lru_cache(maxsize=128)
def _unit(scale: int) -> Decimal:
    return Decimal(1).scaleb(-scale)


def quantize(number: Number, scale: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    rounded = exact(number).quantize(_unit(scale), rounding, EXACT)
    return rounded if rounded else rounded.copy_abs()


def storable(integer: int) -> int | str:
    return integer if integer < 2**63 else str(integer)


def leading_double(text: str) -> float:
    """The number that the text starts with, or 0. A TEXT column converts so, with no warning."""
    found = NUMBER.match(text)
    number = float(found[1]) if found else 0.0
    return math.copysign(sys.float_info.max, number) if math.isinf(number) else number


def text_to_double(text: str) -> float:
    if text.strip(" ") and not NUMBER.fullmatch(text.rstrip(" ")):
        raise Warned(leading_double(text), 1292, "Truncated incorrect DOUBLE", text)
    return leading_double(text)


def text_to_integer(text: str, unsigned: int) -> int | str:
    if text.isdigit() and text.isascii() and len(text) < 19:
        return int(text)
    found = _INTEGER.match(text)
    number = max(-(2**63), min(int(found[1] + found[2]), 2**64 - 1)) if found else 0
    if not found or text[found.end() :].strip(" "):
        raise Warned(wrap_integer(number, unsigned), 1292, "Truncated incorrect INTEGER", text)
    return wrap_integer(number, unsigned)


def wrap_integer(number: Number, unsigned: int) -> int | str:
    integer = int(number) % 2**64
    return storable(integer) if unsigned or integer < 2**63 else integer - 2**64


def nearest_integer(number: Number, half_even: int) -> int:
    return max(-(2**63), min(round(float(number)) if half_even else int(quantize(number, 0)), 2**63 - 1))


def to_decimal(number: Number, precision: int, scale: int) -> float:
    largest = _unit(scale - precision) - _unit(scale)
    rounded = quantize(number, scale)
    if abs(rounded) > largest:
        raise Warned(float(largest.copy_sign(rounded)), 1264, "")
    return float(rounded)


def text_to_decimal(text: str, precision: int, scale: int) -> float:
    if not NUMBER.match(text):
        raise Warned(0.0, 1366, "DECIMAL", 0, "", -1)
    return to_decimal(leading_double(text), precision, scale)


def to_single(number: Number) -> float:
    return float(struct.unpack("f", struct.pack("f", float(number)))[0])


def decimal_text(number: Number, scale: int) -> str:
    return f"{quantize(number, scale):f}"


def double_text(number: Number, significant: int = 0) -> str:
    shortest = exact(f"{float(number):.{significant}g}" if significant else float(number)).normalize(EXACT)
    return f"{shortest:f}" if -16 < shortest.adjusted() < 15 else f"{shortest:e}".replace("e+", "e")


def digits(text: str) -> float:
    """A date as the number YYYYMMDD, or YYYYMMDDhhmmss."""
    return float(re.sub("[-: ]", "", text))
