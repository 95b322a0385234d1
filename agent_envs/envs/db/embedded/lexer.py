"""Cuts a statement into sqlglot's tokens by MySQL's rules.

sqlglot's parser accepts every dialect at once. Deciding here which words are keywords, and which tokens may meet,
makes it refuse what MySQL refuses. It is also several times faster than sqlglot's own tokenizer.
"""

import re

from sqlglot.dialects.mysql import MySQL
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from agent_envs.envs.db.embedded import words
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.engine import NotEmulated

#: Ends a name that a parenthesis follows, so that sqlglot leaves the call as it was written.
CALL_MARK = "\0"
#: A token that no rule of the parser accepts.
INVALID = T.BACKSLASH

_LETTER = "0-9A-Za-z_$\x80-\uffff"
_TOKEN = re.compile(
    rf"""[ \t-\r]*+(?:
      (?P<comment>(?:--(?=[\0- ]|\Z)|\#)[^\n]*+|/\*.*?(?:\*/|\Z))
    | (?P<quoted>`(?:[^`]++|``)*+`)
    | (?P<string>[Nn]?'(?:[^'\\]++|\\.|'')*+'|"(?:[^"\\]++|\\.|"")*+")
    | (?P<member>(?<=[{_LETTER}`]\.)[{_LETTER}]++)
    | (?P<variable>@@?[{_LETTER}.]++)
    | (?P<hex>0x[0-9A-Fa-f]++(?![{_LETTER}])|[Xx]'[0-9A-Fa-f]*+')
    | (?P<number>(?:[0-9]++\.[0-9]*+|(?<![{_LETTER}`])\.[0-9]++)(?:[Ee][+-]?[0-9]++)?
        |[0-9]++(?:[Ee][+-]?[0-9]++|(?![{_LETTER}])))
    | (?P<phrase>(?i:(?:ORDER|GROUP|PARTITION)\s++BY|(?:PRIMARY|FOREIGN)\s++KEY|CHARACTER\s++SET)\b)
    | (?P<word>[{_LETTER}]++)(?=(?P<call>[ \t-\r]*+\()?)
    | (?P<arrow>->>?\s*+(?:'[^']*+'|"[^"]*+"))
    | (?P<symbol><=>|<>|[<>!:]=|&&|\|\||.)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_ESCAPE = {quote: re.compile(rf"\\(.)|{quote}({quote})", re.DOTALL) for quote in "'\""}

_KEYWORDS = MySQL.Tokenizer.KEYWORDS
_SYMBOLS = {symbol: MySQL.Tokenizer.SINGLE_TOKENS[symbol] for symbol in "()*+,-./;<=>%&|^~!"}
_SYMBOLS |= {symbol: _KEYWORDS[symbol] for symbol in ("<=>", "<>", "<=", ">=", "!=", "||")} | {"&&": T.AND}
_SYMBOLS[":="] = T.COLON_EQ
_CAST_TYPES = {"SIGNED": T.BIGINT, "UNSIGNED": T.UBIGINT, "REAL": T.DOUBLE, "DEC": T.DECIMAL, "NCHAR": T.CHAR}
_CAST_TYPES |= {name: T[name] for name in ("BINARY", "CHAR", "DATE", "DATETIME", "DECIMAL", "DOUBLE", "FLOAT")}
_CAST_TYPES |= {name: T[name] for name in ("JSON", "TIME", "YEAR")}
_COMPARISONS = {T.EQ, T.NEQ, T.LT, T.LTE, T.GT, T.GTE}
_CLAUSES = (T.FROM, T.WHERE, T.GROUP_BY, T.HAVING, T.ORDER_BY, T.LIMIT, T.UNION, T.R_PAREN, T.COMMA, T.SEMICOLON)
_NEVER_BEFORE = dict.fromkeys(
    (
        T.COMMA,
        T.SELECT,
        T.DISTINCT,
        T.WHERE,
        T.ON,
        T.HAVING,
        T.GROUP_BY,
        T.ORDER_BY,
        T.SET,
        T.PLUS,
        T.THEN,
        T.SEPARATOR,
        T.FROM,
    ),
    frozenset(_CLAUSES),
)
_NEVER_BEFORE |= {kind: frozenset({T.STRING}) for kind in (T.JOIN, T.INTO, T.UPDATE, T.DESCRIBE, T.TABLE, T.DOT)}
_NEVER_BEFORE |= {T.L_PAREN: frozenset({T.COMMA}), T.DISTINCT: frozenset({*_CLAUSES, T.ON})}
_NEVER_BEFORE[T.GROUP_BY] |= {T.ALL}
_ONLY_BEFORE = {
    T.IN: {T.L_PAREN},
    T.IS: {T.NOT, T.NULL, T.TRUE, T.FALSE, T.UNKNOWN},
    T.LIMIT: {T.NUMBER},
    T.ALIAS: {T.VAR, T.IDENTIFIER, T.STRING, T.L_PAREN, T.SELECT, T.WITH, *_CAST_TYPES.values()},
}
_CLAUSE_ORDER = {T.SELECT: 0, T.WHERE: 1, T.GROUP_BY: 2, T.HAVING: 3, T.ORDER_BY: 4, T.LIMIT: 5}
#: What sqlglot accepts directly inside these calls, and MySQL does not.
_NEVER_INSIDE = {("TRIM", T.COMMA), ("POSITION", T.COMMA), ("CAST", T.COMMA), ("GROUP_CONCAT", T.LIMIT)}
_SHOWN_AS = {"FIELDS": "COLUMNS", "INDEXES": "INDEX", "KEYS": "INDEX"}
_NOISE = {"_UTF8MB4", "SQL_NO_CACHE", "SQL_CALC_FOUND_ROWS"}
_NOISE_AFTER = {
    ("IGNORE", T.UPDATE),
    ("IGNORE", T.DELETE),
    ("PRECISION", T.DOUBLE),
    *((word, kind) for word in ("INT", "INTEGER") for kind in (T.BIGINT, T.UBIGINT)),
}
_DEFINITIONS = {"ALTER", "CREATE", "DROP", "SHOW", "TRUNCATE"}


def _unescape(found: re.Match[str]) -> str:
    return found[2] or _ESCAPES.get(found[1], found[1])


class Lexer:
    """`tokens` ends with a semicolon. A token's column is its offset, which is how parse errors are located."""

    def __init__(self, sql: str) -> None:
        self.tokens: list[Token] = []
        self.first_invalid: int | None = None
        self._calls = [""]
        #: For each open parenthesis, how far through its clauses the query in it is.
        self._clauses = [0]
        self._open_cases = 0
        self._interval: Token | None = None
        self._defining = False
        self._last_type, self._last_text = T.BREAK, ""
        for found in _TOKEN.finditer(sql):
            group = found.lastgroup
            if group == "word" or group == "call":
                self._add_word(found["word"], found["call"], found.start("word"))
            elif group is not None and group != "comment":
                self._add_other(group, found[group], found.start(group))
        if len(self._calls) > 1 and self.first_invalid is None:
            self.first_invalid = len(sql)  # A parenthesis is still open.
        if self._last_type is not T.SEMICOLON:
            self._add(T.SEMICOLON, ";", len(sql))

    def _add(self, kind: T, text: str, start: int) -> None:
        last = self._last_type
        if last is T.SEMICOLON and kind is T.SEMICOLON:
            return
        if (
            last is T.SEMICOLON
            or kind in _NEVER_BEFORE.get(last, ())
            or (last in _ONLY_BEFORE and kind not in _ONLY_BEFORE[last] and self._calls[-1] != "POSITION")
            or (last is T.FROM and kind is T.STRING and self._calls[-1] not in words.SPECIAL_CALLS)
            or (self._calls[-1], kind) in _NEVER_INSIDE
        ):
            kind = INVALID
        elif kind in _CLAUSE_ORDER:
            previous, self._clauses[-1] = self._clauses[-1], _CLAUSE_ORDER[kind]
            kind = INVALID if 0 < self._clauses[-1] <= previous else kind
        if kind is INVALID and self.first_invalid is None:
            self.first_invalid = start
        self.tokens.append(Token(kind, text, 1, start, start, start))
        self._last_type, self._last_text = kind, text

    def _add_other(self, group: str, text: str, start: int) -> None:
        if group == "symbol":
            if text == "(":
                self._calls.append(self._last_text.upper() if self._last_type in (T.VAR, T.INTERVAL) else "")
                if self._last_type is T.INTERVAL:
                    self._interval = self.tokens[-1]
                self._clauses.append(0)
            elif text == ")" and len(self._calls) > 1:
                self._clauses.pop()
                if self._calls.pop() == "JSON_TABLE":
                    self._defining = False
            elif text == "," and self._interval and self._calls[-1] == "INTERVAL":
                self._interval.token_type, self._interval.text = T.VAR, "INTERVAL" + CALL_MARK  # It is the function.
            elif text == "@" and self.first_invalid is None:
                raise NotEmulated(f"the operator {text}")
            self._add(_SYMBOLS.get(text, INVALID), text, start)
        elif group == "variable":
            self._add(T.PARAMETER, "@", start)
            self._add(T.VAR, text[1:], start)
        elif group == "arrow":
            self._add_arrow(text, start)
        elif group == "quoted":
            self._add(T.IDENTIFIER, text[1:-1].replace("``", "`"), start)
        elif group == "string":
            quote = text[-1]
            if self._last_type is T.VAR and self._last_text.upper() in ("DATE", "TIME", "TIMESTAMP", "ESCAPE"):
                self.tokens[-1].token_type = T[self._last_text.upper()]
            self._add(T.STRING, _ESCAPE[quote].sub(_unescape, text[text.index(quote) + 1 : -1]), start)
        elif group == "phrase":
            self._add(_KEYWORDS.get(" ".join(text.upper().split()), T.CHARACTER_SET), text, start)
        elif group == "hex":
            self._add(T.HEX_STRING, text[2:].rstrip("'"), start)
        else:
            self._add(T.NUMBER if group == "number" else T.IDENTIFIER, text, start)

    def _add_arrow(self, text: str, start: int) -> None:
        """`column->'path'` as the calls that it stands for, since sqlglot would take it for a lambda."""
        if self._last_type not in (T.VAR, T.IDENTIFIER):
            self._add(INVALID, text, start)
            return
        first = len(self.tokens) - (3 if self.tokens[2:] and self.tokens[-2].token_type is T.DOT else 1)
        self._add(T.COMMA, ",", start)
        self._add(T.STRING, text.lstrip("->").strip()[1:-1], start + 1)
        for name in ("JSON_EXTRACT", "JSON_UNQUOTE")[: 1 + text.startswith("->>")]:
            opening = ((T.VAR, name + CALL_MARK), (T.L_PAREN, "("))
            self.tokens[first:first] = [Token(kind, word, 1, start, start, start) for kind, word in opening]
            self._add(T.R_PAREN, ")", start)

    def _add_word(self, text: str, call: str | None, start: int) -> None:
        word, last, inside = text.upper(), self._last_type, self._calls[-1]
        if not self.tokens or word == "SELECT":
            self._defining = word in _DEFINITIONS
        elif word == "COLUMNS" and inside == "JSON_TABLE":
            self._defining = True
        if self._defining:
            if word == "IN" and self.tokens[0].token_type is T.SHOW:
                word = text = "FROM"
            self._add(_KEYWORDS.get(word, T.VAR), _SHOWN_AS.get(word, text) if last is T.SHOW else text, start)
        elif (inside == "CAST" and last is T.ALIAS) or (inside == "CONVERT" and last is T.COMMA):
            self._add(_CAST_TYPES.get(word, INVALID), text, start)
        elif word in _NOISE or (word, last) in _NOISE_AFTER:
            pass
        elif call and ((word, last) in (("FILTER", T.R_PAREN), ("ANY", T.LIKE)) or word == "CONTAINS"):
            self._add(INVALID, text, start)
        elif word == "MATCH" and call:
            raise error(1191)  # No table has an index.
        elif word in words.RESERVED and not (call and word in words.CALLABLE):
            self._add(self._reserved(word), text, start)
        elif word in ("ANY", "SOME") and last in _COMPARISONS:
            self._add(T.ANY, "ANY", start)
        elif word == "VALUE" and call and last in (T.R_PAREN, T.VAR, T.IDENTIFIER):
            self._add(T.VALUES, text, start)
        elif call and not (call != "(" and word in words.SPACE_SENSITIVE):
            self._add(T.VAR, text if word in words.SPECIAL_CALLS else text + CALL_MARK, start)
        elif call and last not in (T.INTO, T.WITH, T.RECURSIVE):
            self._add(T.VAR if word in words.AGGREGATES else INVALID, f"{text} {CALL_MARK}", start)
        else:
            self._add(self._unreserved(word), text, start)

    def _reserved(self, word: str) -> T:
        last = self._last_type
        if word == "OUTFILE" and last is T.INTO:
            raise error(1227)
        if word == "QUALIFY":
            raise error(6037)
        if word == "CASE":
            self._open_cases += 1
        elif word == "OUTER" and last not in (T.LEFT, T.RIGHT):
            return INVALID
        return _KEYWORDS.get(word, T.VAR) if word in words.GRAMMAR else INVALID

    def _unreserved(self, word: str) -> T:
        last = self._last_type
        if word == "END" and self._open_cases and last not in (T.WHEN, T.THEN, T.ELSE, T.CASE):
            self._open_cases -= 1
            return T.END
        if (word, last) in (("OFFSET", T.NUMBER), ("ROLLUP", T.WITH), ("UNKNOWN", T.IS)):
            return T[word]
        if word == "NULLS" and self._last_text.upper() == "IGNORE":
            raise error(1235, "IGNORE NULLS")
        return INVALID if word in ("FIRST", "LAST") and self._last_text.upper() == "NULLS" else T.VAR
