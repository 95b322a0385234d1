"""Recognises the rules and the wording that a game file carries. Neither is interpreted, so others are refused."""

import hashlib
import json
import re
from functools import lru_cache

from agent_envs.core.errors import InputError
from agent_envs.core.text import excerpt, well_formed
from agent_envs.envs.household.game import Dialect

#: Digests of the actions of ALFWorld's domain, without comments and layout.
_ACTION_DIGESTS = {
    "look": ("cf32dedf13ee",),
    "inventory": ("77d28fcc283e",),
    "examinereceptacle": ("3b6fbc757ffd",),
    "examineobject": ("0203ed4393f8",),
    "gotolocation": ("d9fe70d2bd58",),
    "openobject": ("4d9d0dd68a35",),
    "closeobject": ("2d25cc7f30fb",),
    "pickupobject": ("c41225cdd49f",),
    "putobject": ("2db97f6fb4b5",),
    "cleanobject": ("0870c1c4bf9b", "c88067f713dd"),
    "heatobject": ("f56be3dc8e4a",),
    "coolobject": ("1454ff23dd08",),
    "toggleobject": ("3a206991fc93",),
    "sliceobject": ("abc1666a88fb",),
    "help": ("14d9e491f7d6",),
}
#: The digest of the grammar, without layout and without the parts in which games and dialects differ.
_GRAMMAR_DIGEST = "f7cc147a0b83"

_COMMENT = re.compile(r";[^\n]*")
_DOMAIN_NAME = re.compile(r"\(\s*domain\s+([^\s()]+)")
_TEXT = r'\s*:\s*\[\s*\{\s*"rhs"\s*:\s*("(?:[^"\\]|\\.)*+")'
_TASK = re.compile(rf'"task"{_TEXT}')
_HELP = re.compile(rf'"help\.feedback"{_TEXT}')
_MOVE_FOR_PUT = {
    "move {o} to {r}": "put {o} in/on {r}",
    "move the {o.name} to the": "put the {o.name} in/on the",
}
_ARRIVAL_AT_PLACE, _ARRIVAL_AT_LOCATION = "arrive at {r.name}", "arrive at {lend.name}"


def without_comments(pddl: str) -> str:
    """PDDL in lower case, since the language ignores case, and without its comments."""
    return _COMMENT.sub("", pddl).lower()


def _digest(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _action_bodies(domain: str) -> dict[str, str]:
    parts = (part.strip().rstrip(") \t\r\n") for part in domain.split("(:action")[1:])
    return {part.split(maxsplit=1)[0]: part for part in parts if part}


@lru_cache(maxsize=8)
def appliances(domain: str) -> dict[str, str]:
    """The treatment that each kind of place performs. Raises `InputError` unless the domain is ALFWorld's."""
    domain = without_comments(domain)
    found = _DOMAIN_NAME.search(domain)
    name = excerpt(found[1]) if found else "(unnamed)"
    if name != "alfred":
        raise InputError(f"unknown PDDL domain {name!r}. Only ALFWorld's domain, 'alfred', can be played.")
    bodies = _action_bodies(domain)
    for action in sorted(bodies.keys() | _ACTION_DIGESTS.keys() - {"help"}):
        if _digest(bodies.get(action, "")) not in _ACTION_DIGESTS.get(action, ()):
            raise InputError(
                f"unknown PDDL domain: it is named 'alfred', but its action {excerpt(action)!r} is added, missing or "
                "changed. Only ALFWorld's own rules can be played."
            )
    return {
        kind: treatment
        for treatment in ("clean", "heat", "cool")
        for kind in re.findall(r"receptacletype\s+\?r\s+(\w+)type", bodies[f"{treatment}object"])
    }


def read_grammar(grammar: str) -> tuple[Dialect, str]:
    """A grammar's dialect and its task sentence. Raises `InputError` unless it is one of ALFWorld's."""
    task = _TASK.search(grammar)
    if task is None:
        raise InputError('unknown grammar: it has no "task" sentence.')
    return _dialect(grammar[: task.start(1)] + grammar[task.end(1) :]), _unquoted(task[1])


@lru_cache(maxsize=8)
def _dialect(grammar: str) -> Dialect:
    common = grammar.partition("action help")[0].replace(_ARRIVAL_AT_PLACE, _ARRIVAL_AT_LOCATION)
    for move, put in _MOVE_FOR_PUT.items():
        common = common.replace(move, put)
    moves = {move in grammar for move in _MOVE_FOR_PUT}
    if _digest(common) != _GRAMMAR_DIGEST or len(moves) > 1:
        raise InputError("unknown grammar: apart from the task sentence, it must be that of an ALFWorld release.")
    verb, preposition = ("move", "to") if all(moves) else ("put", "in/on")
    help_text = _HELP.search(grammar)
    return Dialect(
        verb, preposition, _ARRIVAL_AT_PLACE in grammar, _unquoted(help_text[1]).lstrip() if help_text else ""
    )


def _unquoted(literal: str) -> str:
    try:
        return well_formed(json.loads(literal, strict=False))
    except ValueError as error:
        raise InputError(f"the grammar's text {excerpt(literal)} is not a JSON string.") from error
