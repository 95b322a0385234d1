"""The `agent-envs` command. Commands import what they need when they run, so that `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

import agent_envs
from agent_envs.cli import data, doctor, image, listing, play, results, run, serve, trial
from agent_envs.core.errors import AgentEnvsError, InputError
from agent_envs.core.secrets import redact
from agent_envs.core.text import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command("list")(listing.list_environments)
app.command()(play.play)
app.command()(doctor.doctor)
app.command()(run.run)
app.command()(results.report)
app.command()(results.export)
app.command()(serve.serve)
app.add_typer(trial.app, name="trial")
app.add_typer(data.app, name="data")
app.add_typer(image.app, name="image")


def _show_version(asked: bool) -> None:
    if asked:
        print(agent_envs.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Environments for LLM agents: AgentBench, a live browser and Cordis reconfiguration."""


def main() -> None:
    """Run the command. Exit with 2 for wrong input, and 1 for any other failure."""
    sys.path.append(os.getcwd())  # So that `module:name` finds the user's own policies and environments.
    try:
        app(prog_name="agent-envs")
    except (AgentEnvsError, OSError) as error:
        print(f"Error: {printable(redact(str(error)))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
