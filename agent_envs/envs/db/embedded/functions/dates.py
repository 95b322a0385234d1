"""Dates and times. A date that does not exist, or has a zero part, is NULL."""

import calendar
import re
from datetime import UTC, date, datetime, timedelta

from agent_envs.envs.db.embedded.errors import Warned

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS_IN = {"YEAR": 12, "QUARTER": 3, "MONTH": 1}
SECONDS_IN = {"WEEK": 604_800, "DAY": 86_400, "HOUR": 3600, "MINUTE": 60, "SECOND": 1, "MICROSECOND": 1e-6}
#: For a unit such as HOUR_MINUTE, the size of each part, counted in the last.
PARTS_OF = {
    "YEAR_MONTH": (12, 1),
    "DAY_HOUR": (24, 1),
    "DAY_MINUTE": (1440, 60, 1),
    "DAY_SECOND": (86_400, 3600, 60, 1),
    "HOUR_MINUTE": (60, 1),
    "HOUR_SECOND": (3600, 60, 1),
    "MINUTE_SECOND": (60, 1),
}

_MARK = r"[!-/:-@\[-`{-~]++"
_DELIMITED = re.compile(
    rf"\s*+(\d{{1,4}}){_MARK}(\d\d?){_MARK}(\d\d?)(?!\d)"
    rf"(?:(?:T|\s++|{_MARK})(\d\d?)(?:{_MARK}(\d\d?)(?:{_MARK}(\d\d?)(?:\.(\d{{1,6}}))?)?)?)?",
    re.ASCII,
)
_PACKED = re.compile(r"\s*+(\d{4}|\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)(?:\.(\d{1,6}))?)?\s*+\Z", re.ASCII)
_CLOCK = re.compile(r"\s*+(-?)(?:(\d{1,3}) +(?=\d\d))?(\d{1,9})(?::(\d{1,9})(?::(\d{1,9}))?)?(\.\d+)?", re.ASCII)
_MAX_TIME = 838 * 3600 + 59 * 60 + 59


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) != 2 else year + (2000 if year < 70 else 1900)


def to_datetime(text: str) -> str:
    if found := _DELIMITED.match(text) or _PACKED.match(text):
        year, *parts, fraction = found.groups("0")
        month, day, hour, minute, second = map(int, parts)
        try:
            return str(datetime(full_year(year), month, day, hour, minute, second, int(fraction.ljust(6, "0"))))
        except ValueError:
            pass
    raise Warned(None, 1292, "Incorrect datetime", text)


def to_date(moment: str) -> str:
    return moment[:10]


def to_year(text: str) -> int:
    found = re.match(r"\s*([0-9]{1,9})", text)
    if not found or not 1901 <= (number := full_year(found[1].zfill(2))) <= 2155:
        raise Warned(None, 1292, "Truncated incorrect YEAR", text)
    return number


def to_time(text: str) -> float:
    if len(text) >= 12 and _DELIMITED.match(text) and " " in text.strip():
        return time_of_day(to_datetime(text))
    if found := _CLOCK.match(text):
        minus, days, first, second, third, fraction = found.groups("")
        if second or days:
            hours, minutes, seconds = int(days or 0) * 24 + int(first), int(second or 0), int(third or 0)
        else:
            hours, minutes, seconds = int(first) // 10_000, int(first) // 100 % 100, int(first) % 100
        if minutes < 60 and seconds < 60:
            total = hours * 3600 + minutes * 60 + seconds + float(fraction or 0)
            return clamp_time(-total if minus else total)
    raise Warned(None, 1292, "Truncated incorrect time", text)


def clamp_time(seconds: float) -> float:
    return round(max(-_MAX_TIME, min(seconds, _MAX_TIME)), 6)


def time_of_day(moment: str) -> float:
    return (datetime.fromisoformat(moment) - datetime.fromisoformat(moment[:10])).total_seconds()


def time_text(seconds: float, scale: int) -> str:
    fraction = f"{abs(seconds) % 1:.{scale}f}"[1:]
    return f"{'-' * (seconds < 0)}{hour(seconds):02}:{minute(seconds):02}:{second(seconds):02}{fraction}"


def whole_seconds(seconds: float) -> int:
    return int(seconds)


def hour(seconds: float) -> int:
    return int(abs(seconds)) // 3600


def minute(seconds: float) -> int:
    return int(abs(seconds)) // 60 % 60


def second(seconds: float) -> int:
    return int(abs(seconds)) % 60


def microsecond(seconds: float) -> int:
    return round(abs(seconds) % 1 * 1e6)


def make_time(hours: int, minutes: int, seconds: int) -> float | None:
    return clamp_time(hours * 3600 + minutes * 60 + seconds) if 0 <= minutes < 60 and 0 <= seconds < 60 else None


def year(moment: str) -> int:
    return int(moment[:4])


def month(moment: str) -> int:
    return int(moment[5:7])


def day(moment: str) -> int:
    return int(moment[8:10])


def quarter(moment: str) -> int:
    return (month(moment) + 2) // 3


def year_month(moment: str) -> int:
    return year(moment) * 100 + month(moment)


def weekday(moment: str) -> int:
    return datetime.fromisoformat(moment).weekday()


def day_of_week(moment: str) -> int:
    return (weekday(moment) + 1) % 7 + 1


def day_of_year(moment: str) -> int:
    return datetime.fromisoformat(moment).timetuple().tm_yday


def day_name(moment: str) -> str:
    return WEEKDAYS[weekday(moment)]


def month_name(moment: str) -> str:
    return MONTHS[month(moment) - 1]


def _first_week(number: int, mode: int) -> date:
    """The day on which week 1 of a year starts."""
    anchor = date(number, 1, 4 if mode in (1, 3, 4, 6) else 7)
    return anchor - timedelta((anchor.weekday() + (0 if mode & 1 else 1)) % 7)


def year_week(moment: str, mode: int = 0) -> int:
    today = date.fromisoformat(moment[:10])
    number = next(y for y in (today.year + 1, today.year, today.year - 1) if _first_week(y, mode & 7 | 2) <= today)
    return number * 100 + (today - _first_week(number, mode & 7 | 2)).days // 7 + 1


def week(moment: str, mode: int = 0) -> int:
    if mode & 2:
        return year_week(moment, mode) % 100
    return (date.fromisoformat(moment[:10]) - _first_week(year(moment), mode & 7)).days // 7 + 1


def iso_week(moment: str) -> int:
    return week(moment, 3)


def last_day(moment: str) -> str:
    return f"{moment[:8]}{calendar.monthrange(year(moment), month(moment))[1]}"


def to_days(moment: str) -> int:
    return datetime.fromisoformat(moment).toordinal() + 365


def from_days(days: int) -> str:
    return str(date.fromordinal(days - 365))


def make_date(number: int, days: int) -> str | None:
    return str(date(number, 1, 1) + timedelta(days - 1)) if days > 0 else None


def date_difference(later: str, earlier: str) -> int:
    return to_days(later) - to_days(earlier)


def period_difference(later: int, earlier: int) -> int:
    """The months between two numbers of the form YYYYMM."""
    return (later // 100 - earlier // 100) * 12 + later % 100 - earlier % 100


def period_add(period: int, months: int) -> int:
    number, index = divmod(period // 100 * 12 + period % 100 - 1 + months, 12)
    return number * 100 + index + 1


def convert_zone(moment: str, source: str, target: str) -> str:
    """Zones are offsets such as +02:00. A server as installed knows no names."""
    before, after = (datetime.strptime(zone, "%z").utcoffset() or timedelta() for zone in (source, target))
    return shift(moment, (after - before).total_seconds(), "SECOND")


def unix_time(moment: str) -> int:
    return max(int(datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()), 0)


def from_unix_time(seconds: int) -> str | None:
    return str(datetime(1970, 1, 1) + timedelta(seconds=seconds)) if seconds >= 0 else None


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"


def today() -> str:
    return to_date(now())


def today_at(seconds: float) -> str:
    return shift(today(), seconds, "SECOND")


def add_to_text(text: str, seconds: float) -> str:
    """ADDTIME of a time, or a date and time, written as text."""
    if "-" in text[1:]:
        return shift(to_datetime(text), seconds, "SECOND")
    total = clamp_time(to_time(text) + seconds)
    return time_text(total, 6 if total % 1 else 0)


def add_time(moment: str, seconds: float) -> str:
    return shift(moment, seconds, "SECOND")


def interval_total(text: str, unit: str) -> int | None:
    """An amount such as '1:30' HOUR_MINUTE, in the unit's last part."""
    parts, sizes = re.findall("[0-9]{1,9}", text), PARTS_OF[unit]
    total = sum(int(part) * size for part, size in zip(parts[::-1], sizes[::-1], strict=False))
    return None if len(parts) > len(sizes) else -total if text.lstrip().startswith("-") else total


def shift(moment: str, amount: float, unit: str) -> str:
    start = datetime.fromisoformat(moment)
    if unit in SECONDS_IN:
        return str(start + timedelta(seconds=amount * SECONDS_IN[unit]))
    number, index = divmod(start.year * 12 + start.month - 1 + int(amount) * MONTHS_IN[unit], 12)
    return str(start.replace(number, index + 1, min(start.day, calendar.monthrange(number, index + 1)[1])))


def shift_text(text: str, amount: int, unit: str) -> str:
    """Text keeps its shape: a date stays a date when whole days are added."""
    shifted = shift(to_datetime(text), amount, unit)
    return to_date(shifted) if len(text.strip()) <= 10 and keeps_date(unit) else shifted


def keeps_date(unit: str) -> bool:
    return unit in MONTHS_IN or SECONDS_IN[unit] >= SECONDS_IN["DAY"]


def elapsed(start: str, end: str, unit: str) -> int:
    if end < start:
        return -elapsed(end, start, unit)
    if unit in SECONDS_IN:
        return (datetime.fromisoformat(end) - datetime.fromisoformat(start)) // timedelta(seconds=SECONDS_IN[unit])
    months = (year(end) - year(start)) * 12 + month(end) - month(start) - (end[8:] < start[8:])
    return months // MONTHS_IN[unit]


def time_difference(later: str, earlier: str) -> float:
    if "-" in later[1:] and "-" in earlier[1:]:
        return clamp_time(elapsed(to_datetime(earlier), to_datetime(later), "SECOND"))
    return clamp_time(to_time(later) - to_time(earlier))
