"""`agent-envs trial`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from agent_envs.cli.common import Concurrency, StoreUrl, show
from agent_envs.core.errors import InputError
from agent_envs.core.text import printable

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Randomised trials of agent components.")

TrialFile = Annotated[Path, typer.Argument(metavar="FILE.toml", help="The trial's design.")]
Folder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run folder; by default in runs/, named after the file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]


@app.command()
def run(
    file: TrialFile,
    out: Folder = None,
    episodes: Annotated[int | None, typer.Option(min=1, help="Per environment, in place of the file's number.")] = None,
    store: StoreUrl = None,
    concurrency: Concurrency = 16,
    budget_tokens: Annotated[int | None, typer.Option(min=1, help="Start no episode past this many tokens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play a trial and show its effects. The same command resumes. Exits with 1 if episodes failed or were left."""
    from agent_envs.evaluation import run_trial

    try:
        report = run_trial(
            file, out, episodes=episodes, concurrency=concurrency, store=store, budget_tokens=budget_tokens
        )
    except KeyboardInterrupt:
        print("Stopped. Draws and finished episodes are stored, and the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(report.to_json())
    else:
        show(report)
    if report.errors or report["stopped"]:
        raise typer.Exit(1)


@app.command()
def chat(
    file: TrialFile = Path("trial.toml"),
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The agent works on a copy of this folder.")
    ] = None,
    out: Folder = None,
    store: StoreUrl = None,
) -> None:
    """Give a task of your own to a hidden, randomly drawn agent, then approve or disapprove its work."""
    from agent_envs.evaluation.trials.chat import chat_trial

    chat_trial(file, _listen, lambda text: print(printable(text), flush=True), folder=folder, out=out, store=store)


def _listen() -> str | None:
    """A line; one that ends in a backslash goes on in the next. None at the end of input."""
    try:
        text = input("> ")
        while text.endswith("\\"):
            text = f"{text[:-1]}\n{input('  ')}"
    except EOFError:
        return None
    return text


@app.command()
def analyze(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or JSON Lines log, with a row for each unit.")],
    outcome: Annotated[str, typer.Option(metavar="COL", help="The column of outcomes.")],
    component: Annotated[
        list[str], typer.Option(metavar="COL:PROB_COL", help="A column of levels, and that of their probabilities.")
    ],
    cluster: Annotated[str | None, typer.Option(metavar="COL", help="Groups rows that are not independent.")] = None,
    period: Annotated[
        str | None, typer.Option(metavar="COL", help="Periods with fixed sets of levels; by default they are found.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COL", help="Seconds or ISO dates.")] = None,
    half_life: Annotated[str | None, typer.Option(help="The age at which a row counts half, such as 7d.")] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="COL:LEVEL=WEIGHT", help="A level's weight in the overall mean (1).")
    ] = None,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Leave out rows with no outcome, and count them.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Estimate effects from any log of randomised assignments."""
    from agent_envs.evaluation import analyze_log
    from agent_envs.evaluation.trials.tables import render_effects

    analysis = analyze_log(
        file,
        outcome,
        _components(component),
        cluster=cluster,
        period=period,
        time=time,
        half_life=half_life,
        target=_targets(target or []),
        skip_missing=skip_missing,
    )
    if as_json:
        print(json.dumps(analysis, indent=2))
    else:
        show(*render_effects(analysis))


def _components(items: list[str]) -> dict[str, str]:
    components = {}
    for item in items:
        name, _, probability = item.rpartition(":")
        if not (name and probability) or name in components:
            raise InputError(f"--component takes COL:PROB_COL, once for each column of levels, not {item!r}.")
        components[name] = probability
    return components


def _targets(items: list[str]) -> dict[str, dict[str, float]]:
    targets: dict[str, dict[str, float]] = {}
    for item in items:
        arm, _, weight = item.rpartition("=")
        name, _, level = arm.partition(":")
        try:
            targets.setdefault(name, {})[level] = float(weight)
        except ValueError:
            raise InputError(f"--target takes COL:LEVEL=WEIGHT, not {item!r}.") from None
    return targets
