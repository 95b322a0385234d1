"""The common ways of writing an action as text. Each reads in time linear in the reply."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent_envs.core.actions import Param, Syntax
from agent_envs.core.errors import Rejected

FENCE = re.compile(r"(?P<ticks>`{3,8})(?P<body>.*?)(?:(?P<close>(?P=ticks))|\Z)", re.DOTALL)

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_BRACKET_TOKENS = {
    "(": (re.compile(rf"(?<=[(,=]) ?{_QUOTED}|[()]"), ")"),
    "[": (re.compile(rf"(?<=[\[,=]) ?{_QUOTED}|[\[\]]"), "]"),
}
_ARGUMENT = re.compile(rf"\s*+(?:\w++=)?{_QUOTED}\s*+(?=,|\Z)|[^,]*+")
_NEEDS_QUOTES = re.compile(r"""\A[\s"'`]|\s\Z|[\n\r]|\A\w+=""")


def as_text(value: Any) -> str:
    """An argument as the text protocol writes it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Command(Syntax):
    """`Label: keyword(first, second)`. Surplus commas belong to the argument at index `greedy`."""

    label: str = "Action"
    keyword: str = ""
    brackets: str = "()"
    greedy: int = -1

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        if not params:
            return [{}]
        text = text.lstrip(" \t*`")
        inner = _bracketed(text)
        if inner is None:
            if text.startswith(("(", "[")) or any(param.required for param in params):
                raise Rejected("invalid_format", f"Write this action as: {self.template(params)}")
            return [{}]
        if not inner.strip() and not params[0].required:
            return [{}]
        pieces = _split_arguments(inner, len(params), self.greedy % len(params))
        return [dict(_argument(piece, param, params) for piece, param in zip(pieces, params, strict=False))]

    def write(self, arguments: Mapping[str, Any]) -> str:
        if not arguments:
            return f"{self.label}: {self.keyword}"
        greedy = self.greedy % len(arguments)
        # Beside other arguments, a bracket or a quotation mark could pair with one of theirs.
        risky = '()[]"' if len(arguments) > 1 else ""
        values = enumerate(arguments.values())
        inner = ", ".join(self._quote(value, risky if index == greedy else f",{risky}") for index, value in values)
        return f"{self.label}: {self.keyword}{self.brackets[0]}{inner}{self.brackets[1]}"

    def _quote(self, value: Any, risky: str) -> str:
        text = as_text(value)
        plain = (
            not _NEEDS_QUOTES.search(text)
            and not any(character in text for character in risky)
            and _bracketed(self.brackets[0] + text + self.brackets[1]) == text
        )
        return text if plain else json.dumps(text, ensure_ascii=False)


def _bracketed(text: str) -> str | None:
    """What stands between the bracket that opens `text` and its partner."""
    if text[:1] not in _BRACKET_TOKENS:
        return None
    opener = text[0]
    tokens, closer = _BRACKET_TOKENS[opener]
    depth, start = 0, 0
    for token in tokens.finditer(text):
        depth += (token[0] == opener) - (token[0] == closer)
        if depth == 0:
            start = token.end()
            rest = text[start:].partition("\n")[0]
            if rest.count(closer) <= rest.count(opener):
                return text[1 : token.start()]
            break
    # The argument itself has an unpaired bracket, so the last one on the line closes the action.
    end = text[start:].partition("\n")[0].rfind(closer)
    return text[1 : start + end] if end >= 0 else None


def _split_arguments(inner: str, count: int, greedy: int) -> list[str]:
    if count == 1:
        return [inner]
    pieces, position = [], 0
    while position <= len(inner) and (piece := _ARGUMENT.match(inner, position)):
        pieces.append(piece[0])
        position = piece.end() + 1
    end = greedy + max(len(pieces) - count, 0) + 1
    if greedy < len(pieces):
        pieces[greedy:end] = [",".join(pieces[greedy:end])]
    return pieces


def _argument(piece: str, positional: Param, params: Sequence[Param]) -> tuple[str, str]:
    name, equals, value = piece.partition("=")
    name = name.strip()
    if equals and any(param.name == name for param in params):
        return name, _unquote(value.strip())
    return positional.name, _unquote(piece.strip())


def _unquote(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'`":
        return text
    if text[0] == '"':
        try:
            return str(json.loads(text))
        except ValueError:
            pass
    return text if text[0] in text[1:-1] else text[1:-1]


@dataclass(frozen=True)
class Block(Syntax):
    """`Label: keyword`, then code fenced as one of `languages`. Several fences are joined, or else ambiguous."""

    label: str = "Action"
    keyword: str = ""
    languages: tuple[str, ...] = ("",)
    join: bool = False

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        blocks = self._blocks(text) or self._blocks(reply)
        if not blocks:
            raise Rejected("invalid_format", f"This action needs a ```{self.languages[0]} block.")
        return [{params[0].name: code} for code in (["\n\n".join(blocks)] if self.join else blocks)]

    def _blocks(self, text: str) -> list[str]:
        tagged, untagged = [], []
        for fence in FENCE.finditer(text):
            first_line, newline, code = fence["body"].partition("\n")
            tag, _, inline = first_line.strip().partition(" ")
            if tag.lower() in self.languages:
                if not fence["close"]:
                    raise Rejected("invalid_format", "The code block is never closed with ```.")
                tagged.append(f"{inline}\n{code}".strip("\n"))
            elif fence["close"] and not (tag and newline):
                untagged.append(fence["body"].strip("\n"))
        return tagged or untagged

    def write(self, arguments: Mapping[str, Any]) -> str:
        (code,) = arguments.values()
        fence = "````" if "```" in code else "```"
        return f"{self.label}: {self.keyword}\n{fence}{self.languages[0]}\n{code}\n{fence}"


@dataclass(frozen=True)
class Line(Syntax):
    """`Label: the rest of the line`, or with `multiline` all up to the next label. `heading` is written first."""

    label: str = "Action"
    heading: str = ""
    multiline: bool = False

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        value = text.strip()
        if fence := FENCE.match(value):
            tag, _, code = fence["body"].partition("\n")
            value = (code if code and (tag.isalpha() or not tag) else fence["body"]).strip()
        if not self.multiline:
            value = value.partition("\n")[0].rstrip()
        for mark in ("**", "`"):
            if len(value) > 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
                value = value[len(mark) : -len(mark)].strip()
        if not value:
            raise Rejected("invalid_format", f"Nothing follows '{self.label}:'.")
        return [{params[0].name: value}]

    def write(self, arguments: Mapping[str, Any]) -> str:
        (value,) = arguments.values()
        line = f"{self.label}: {as_text(value)}"
        return f"{self.heading}\n{line}" if self.heading else line
