"""DATE_FORMAT and STR_TO_DATE."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from agent_envs.envs.db.embedded.errors import Warned
from agent_envs.envs.db.embedded.functions import dates

_SPECIFIER = re.compile(r"%.|\S", re.DOTALL)
_LETTERS = re.compile("[A-Za-z]*")
_NUMBERS = {width: re.compile(f"[0-9]{{1,{width}}}") for width in (2, 3, 4, 6)}
_FIELDS = {
    specifier: field
    for field, specifiers in (("Y", "Yy"), ("m", "mc"), ("d", "deD"), ("H", "HkhIl"), ("i", "i"), ("s", "sS"))
    for specifier in specifiers
} | {"f": "f", "j": "j"}
_WIDTHS = {"Y": 4, "f": 6, "j": 3}
_NAMES = {"M": dates.MONTHS, "W": dates.WEEKDAYS, "p": ("AM", "PM")}
_NAMES |= {"b": [name[:3] for name in dates.MONTHS], "a": [name[:3] for name in dates.WEEKDAYS]}


def _ordinal(day: int) -> str:
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


_WRITERS: dict[str, Callable[[datetime], object]] = {
    "Y": lambda at: f"{at.year:04}",
    "M": lambda at: dates.MONTHS[at.month - 1],
    "b": lambda at: dates.MONTHS[at.month - 1][:3],
    "c": lambda at: at.month,
    "e": lambda at: at.day,
    "D": lambda at: _ordinal(at.day),
    "W": lambda at: dates.WEEKDAYS[at.weekday()],
    "a": lambda at: dates.WEEKDAYS[at.weekday()][:3],
    "k": lambda at: at.hour,
    "l": lambda at: at.hour % 12 or 12,
    "h": lambda at: f"{at:%I}",
    "i": lambda at: f"{at:%M}",
    "s": lambda at: f"{at:%S}",
    "p": lambda at: "AM" if at.hour < 12 else "PM",
    "u": lambda at: f"{dates.week(str(at), 1):02}",
    "v": lambda at: f"{at:%V}",
    "x": lambda at: f"{at:%G}",
}


def _expanded(layout: str) -> str:
    return layout.replace("%T", "%H:%i:%s").replace("%r", "%h:%i:%s %p")


def date_format(moment: str, layout: str) -> str | None:
    at = datetime.fromisoformat(moment)

    def write(found: re.Match[str]) -> str:
        if found[1] in _WRITERS:
            return str(_WRITERS[found[1]](at))
        return at.strftime(found[0]) if found[1] in "ymdjHISfwU" else found[1]

    return re.sub("%(.)", write, _expanded(layout)) or None


def unix_time_format(seconds: int, layout: str) -> str | None:
    moment = dates.from_unix_time(seconds)
    return moment and date_format(moment, layout)


def time_format(seconds: float, layout: str) -> str | None:
    moment = datetime(2000, 1, 1) + timedelta(seconds=abs(seconds))
    return date_format(str(moment), "-" * (seconds < 0) + layout.replace("%H", f"{dates.hour(seconds):02}"))


def parts_of(layout: str) -> tuple[bool, bool]:
    """Whether a layout has a date, and whether it has a time."""
    return bool(re.search("%[YymcMbdeDjWa]", layout)), bool(re.search("%[HkhIlisSfTrp]", layout))


def _name_index(word: str, names: Sequence[str]) -> int:
    """Names may be shortened, as long as only one fits."""
    (index,) = (index for index, name in enumerate(names) if word and name.lower().startswith(word.lower()))
    return index


def _read_fields(text: str, layout: str) -> tuple[dict[str, int], str]:
    fields: dict[str, int] = {}
    for item in _SPECIFIER.findall(_expanded(layout)):
        text = text.lstrip(" \t\n\r")
        if not text:
            break
        specifier = item[1:]
        if specifier in _NAMES:
            word = _LETTERS.findall(text)[0]
            fields["m" if specifier in "Mb" else specifier] = _name_index(word, _NAMES[specifier]) + 1
            text = text[len(word) :]
        elif specifier in _FIELDS and (found := _NUMBERS[_WIDTHS.get(specifier, 2)].match(text)):
            field, digits = _FIELDS[specifier], found[0]
            value = dates.full_year(digits.zfill(2)) if field == "Y" else int(digits.ljust(6 * (field == "f"), "0"))
            if specifier in "hIl" and not 1 <= value <= 12:
                raise ValueError(text)
            fields[field] = value % 12 if specifier in "hIl" else value
            text = text[len(digits) + 2 * (specifier == "D") :]
        elif not specifier and text[0] == item:
            text = text[1:]
        else:
            raise ValueError(text)
    return fields, text.strip()


def str_to_date(text: str, layout: str) -> str | float:
    has_date, has_time = parts_of(layout)
    try:
        fields, rest = _read_fields(text, layout)
        year, month, day = (fields.get(field, 0) if has_date else 1 for field in "Ymd")
        start = datetime(year, 1, 1) + timedelta(fields["j"] - 1) if "j" in fields else datetime(year, month, day)
        hour, minute, second, microsecond = (fields.get(field, 0) for field in "Hisf")
        hour += 12 * (fields.get("p") == 2)
        moment = str(start.replace(hour=hour, minute=minute, second=second, microsecond=microsecond))
    except ValueError:
        raise Warned(None, 1411, text) from None
    result = dates.time_of_day(moment) if not has_date else moment if has_time else dates.to_date(moment)
    if rest:
        raise Warned(result, 1292, "Truncated incorrect date", text)
    return result
