"""The functions whose result has a fixed type."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from agent_envs.envs.db.embedded.functions import (
    date_formats,
    dates,
    documents,
    encodings,
    json_paths,
    numbers,
    patterns,
    strings,
)
from agent_envs.envs.db.embedded.types import BINARY, DATE, DATETIME, DOUBLE, INTEGER, JSON, TEXT, TIME, Type


class Signature(NamedTuple):
    """`takes` has a letter for each argument: s text, i integer, n number, d date and t time.

    Those after | are optional, + repeats the last, and a leading = passes whether the collation is exact.
    """

    function: Callable[..., Any]
    takes: str
    returns: Type


_ROWS: list[tuple[str, Callable[..., Any], str, Type]] = [
    ("ASCII", strings.first_byte, "s", INTEGER),
    ("CHAR", strings.from_codes, "i+", BINARY),
    ("CHAR_LENGTH CHARACTER_LENGTH", strings.char_length, "s", INTEGER),
    ("CONCAT", strings.concat, "s+", TEXT),
    ("CONCAT_WS", strings.concat_ws, "ss+", TEXT),
    ("ELT", strings.elt, "is+", TEXT),
    ("FIND_IN_SET", strings.find_in_set, "=ss", INTEGER),
    ("INSERT", strings.insert, "siis", TEXT),
    ("INSTR", strings.instr, "=ss", INTEGER),
    ("LEFT", strings.left, "si", TEXT),
    ("LENGTH OCTET_LENGTH", strings.byte_length, "s", INTEGER),
    ("LOCATE", strings.locate, "=ss|i", INTEGER),
    ("LOWER LCASE", strings.lower, "s", TEXT),
    ("LPAD", strings.lpad, "sis", TEXT),
    ("LTRIM", strings.ltrim, "s", TEXT),
    ("MD5", strings.md5, "s", TEXT),
    ("ORD", strings.first_character, "s", INTEGER),
    ("QUOTE", strings.quote, "s", TEXT),
    ("REPEAT", strings.repeat, "si", TEXT),
    ("REPLACE", strings.replace, "sss", TEXT),
    ("REVERSE", strings.reverse, "s", TEXT),
    ("RIGHT", strings.right, "si", TEXT),
    ("RPAD", strings.rpad, "sis", TEXT),
    ("RTRIM", strings.rtrim, "s", TEXT),
    ("SOUNDEX", strings.soundex, "s", TEXT),
    ("SPACE", strings.space, "i", TEXT),
    ("STRCMP", strings.strcmp, "=ss", INTEGER),
    ("SUBSTRING", strings.substring, "si|i", TEXT),
    ("SUBSTRING_INDEX", strings.substring_index, "ssi", TEXT),
    ("UNHEX", strings.unhex, "s", BINARY),
    ("UPPER UCASE", strings.upper, "s", TEXT),
    ("REGEXP_INSTR", patterns.regexp_instr, "=ss|iiis", INTEGER),
    ("REGEXP_LIKE", patterns.regexp_like, "=ss|s", INTEGER),
    ("REGEXP_REPLACE", patterns.regexp_replace, "=sss|iis", TEXT),
    ("REGEXP_SUBSTR", patterns.regexp_substr, "=ss|iis", TEXT),
    ("BIN", encodings.in_binary, "s", TEXT),
    ("BIT_COUNT", encodings.bit_count, "i", INTEGER),
    ("BIT_LENGTH", encodings.bit_length, "s", INTEGER),
    ("CONV", encodings.change_base, "sii", TEXT),
    ("CRC32", encodings.crc32, "s", INTEGER),
    ("OCT", encodings.in_octal, "s", TEXT),
    ("SHA SHA1", encodings.sha1, "s", TEXT),
    ("SHA2", encodings.sha2, "si", TEXT),
    ("TO_BASE64", encodings.to_base64, "s", TEXT),
    ("CONVERT_TZ", dates.convert_zone, "dss", DATETIME),
    ("INTERVAL", numbers.interval_index, "nn+", INTEGER),
    ("MAKE_SET", strings.make_set, "is+", TEXT),
    ("MICROSECOND", dates.microsecond, "t", INTEGER),
    ("PERIOD_ADD", dates.period_add, "ii", INTEGER),
    ("JSON_CONTAINS", json_paths.json_contains, "ss|s", INTEGER),
    ("JSON_EXTRACT", json_paths.json_extract, "ss+", JSON),
    ("JSON_KEYS", json_paths.json_keys, "s|s", JSON),
    ("JSON_LENGTH", json_paths.json_length, "s|s", INTEGER),
    ("JSON_TYPE", json_paths.json_type, "s", TEXT),
    ("JSON_UNQUOTE", json_paths.json_unquote, "s", Type("text", exact=True)),
    ("JSON_QUOTE", documents.json_quote, "s", TEXT),
    ("JSON_VALID", documents.json_valid, "s", INTEGER),
    ("FORMAT", numbers.with_commas, "ni", TEXT),
    ("LN", numbers.logarithm, "n", DOUBLE),
    ("LOG", numbers.logarithm, "n|n", DOUBLE),
    ("PI", numbers.pi, "", Type("double", scale=7)),
    ("POW POWER", numbers.power, "nn", DOUBLE),
    ("SIGN", numbers.sign, "n", INTEGER),
    ("ATAN2", math.atan2, "nn", DOUBLE),
    *(
        (function.__name__.upper(), function, "n", DOUBLE)
        for function in (math.sqrt, math.exp, math.log2, math.log10, math.degrees, math.radians)
    ),
    *(
        (function.__name__.upper(), function, "n", DOUBLE)
        for function in (math.sin, math.cos, math.tan, math.asin, math.acos, math.atan)
    ),
    ("CURDATE CURRENT_DATE UTC_DATE", dates.today, "", DATE),
    ("NOW SYSDATE CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP UTC_TIMESTAMP", dates.now, "", DATETIME),
    ("DATE", dates.to_date, "d", DATE),
    ("DATEDIFF", dates.date_difference, "dd", INTEGER),
    ("DATE_FORMAT", date_formats.date_format, "ds", TEXT),
    ("DAY DAYOFMONTH", dates.day, "d", INTEGER),
    ("DAYNAME", dates.day_name, "d", TEXT),
    ("DAYOFWEEK", dates.day_of_week, "d", INTEGER),
    ("DAYOFYEAR", dates.day_of_year, "d", INTEGER),
    ("FROM_DAYS", dates.from_days, "i", DATE),
    ("FROM_UNIXTIME", dates.from_unix_time, "i", DATETIME),
    ("HOUR", dates.hour, "t", INTEGER),
    ("LAST_DAY", dates.last_day, "d", DATE),
    ("MAKEDATE", dates.make_date, "ii", DATE),
    ("MAKETIME", dates.make_time, "iii", TIME),
    ("MINUTE", dates.minute, "t", INTEGER),
    ("MONTH", dates.month, "d", INTEGER),
    ("MONTHNAME", dates.month_name, "d", TEXT),
    ("PERIOD_DIFF", dates.period_difference, "ii", INTEGER),
    ("QUARTER", dates.quarter, "d", INTEGER),
    ("SECOND", dates.second, "t", INTEGER),
    ("TIMEDIFF", dates.time_difference, "ss", TIME),
    ("TIMESTAMP", dates.to_datetime, "s", DATETIME),
    ("TIME_FORMAT", date_formats.time_format, "ts", TEXT),
    ("TIME_TO_SEC", dates.whole_seconds, "t", INTEGER),
    ("TO_DAYS", dates.to_days, "d", INTEGER),
    ("WEEK", dates.week, "d|i", INTEGER),
    ("WEEKDAY", dates.weekday, "d", INTEGER),
    ("WEEKOFYEAR", dates.iso_week, "d", INTEGER),
    ("YEAR", dates.year, "d", INTEGER),
    ("YEARWEEK", dates.year_week, "d|i", INTEGER),
    ("YEAR_MONTH", dates.year_month, "d", INTEGER),
]
SIGNATURES = {name: Signature(*row) for names, *row in _ROWS for name in names.split()}  # type: ignore[arg-type]
#: Functions that a further argument turns into another, by name and number of arguments.
LONGER_FORMS = {
    ("FORMAT", 3): Signature(numbers.with_local_marks, "nis", TEXT),
    ("FROM_UNIXTIME", 2): Signature(date_formats.unix_time_format, "is", TEXT),
    ("TIMESTAMP", 2): Signature(dates.add_time, "dt", DATETIME),
}
