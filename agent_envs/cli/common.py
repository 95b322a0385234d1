"""Options and output that several commands share."""

import json
from typing import Annotated, Any

import typer

from agent_envs.core.errors import InputError

EnvId = Annotated[str, typer.Argument(metavar="ID", help="An id, its short name (OS), or module:id for your own.")]
Split = Annotated[str | None, typer.Option(help="The split; by default generated tasks.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="[ENV.]KEY=VALUE", help="An environment option. VALUE is JSON, or else text."),
]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="The server of models named without @URL.")]
StoreUrl = Annotated[
    str | None, typer.Option("--store", metavar="URL", help="A PostgreSQL address; by default SQLite in the folder.")
]
Concurrency = Annotated[int, typer.Option(min=1, help="Episodes in flight.")]

_PYTHON_CONSTANTS = {"True": True, "False": False, "None": None}


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """`KEY=VALUE` items as options."""
    options = {}
    for assignment in assignments or ():
        key, equals, text = assignment.partition("=")
        if not (key and equals):
            raise InputError(f"--set takes KEY=VALUE or ENV.KEY=VALUE, not {assignment!r}.")
        try:
            options[key] = json.loads(text)
        except ValueError:
            options[key] = _PYTHON_CONSTANTS.get(text, text)
    return options


def env_options(env_id: str, assignments: list[str] | None, split: str | None, base_url: str | None) -> dict[str, Any]:
    """The options of a command that takes one environment."""
    from agent_envs.evaluation.plan import options_by_env, with_policies

    options = parse_assignments(assignments) | ({"split": split} if split else {})
    return with_policies(env_id, options_by_env([env_id], options)[env_id], base_url)


def show(*renderables: Any) -> None:
    """Print tables and plain text. Output that goes to a file or a pipe is not folded to a terminal's width."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000
    for renderable in renderables:
        console.print(renderable)
