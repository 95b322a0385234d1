"""`agent-envs run`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from agent_envs.cli.common import Assignments, BaseUrl, Concurrency, Split, StoreUrl, parse_assignments, show
from agent_envs.core.errors import InputError

_POLICIES = "oracle, random, openai:MODEL[@URL], anthropic:MODEL, transformers:MODEL or package.module:name."


def run(
    policy: Annotated[str, typer.Option(help=_POLICIES)],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="By default all that this machine can run.")
    ] = None,
    suite: Annotated[str | None, typer.Option(help="agentbench, agentbench-paper or cordisbench.")] = None,
    split: Split = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="Tasks per environment; by default a whole finite split, or 20.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Episodes per task, for pass@k and pass^k.")] = 1,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the tasks.")] = 0,
    assignments: Assignments = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder; by default in runs/, named by the settings.")
    ] = None,
    store: StoreUrl = None,
    concurrency: Concurrency = 16,
    executor: Annotated[str, typer.Option(help="local, or ray for a cluster.")] = "local",
    base_url: BaseUrl = None,
    system: Annotated[str | None, typer.Option(help="A system prompt.")] = None,
    prompting: Annotated[str | None, typer.Option(help="A prompting baseline: act, react or few-shot.")] = None,
    temperature: Annotated[float | None, typer.Option(min=0, help="By default the server's own.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The longest reply.")] = None,
    reasoning_effort: Annotated[str | None, typer.Option(help="For reasoning models, such as low.")] = None,
    extra_body: Annotated[str | None, typer.Option(metavar="JSON", help="More fields for each request.")] = None,
    input_price: Annotated[float | None, typer.Option(min=0, help="Money per million input tokens.")] = None,
    output_price: Annotated[float | None, typer.Option(min=0, help="Money per million output tokens.")] = None,
    budget_tokens: Annotated[int | None, typer.Option(min=1, help="Start no episode past this many tokens.")] = None,
    budget_money: Annotated[float | None, typer.Option(help="Start no episode past this cost.")] = None,
) -> None:
    """Evaluate a policy. The same command resumes. Exits with 1 if episodes failed or were left unplayed."""
    from agent_envs.evaluation import evaluate

    if (input_price is None) != (output_price is None):
        raise InputError("Give both --input-price and --output-price.")
    try:
        report = evaluate(
            names,
            policy,
            suite=suite,
            split=split,
            options=parse_assignments(assignments),
            episodes=episodes,
            repeats=repeats,
            seed=seed,
            system=system,
            prompting=prompting,
            base_url=base_url,
            sampling={
                "temperature": temperature,
                "max_tokens": max_tokens,
                "reasoning_effort": reasoning_effort,
                "extra_body": _json_object(extra_body),
            },
            concurrency=concurrency,
            executor=executor,
            out=out or _default_folder,
            store=store,
            prices=None if input_price is None or output_price is None else (input_price, output_price),
            budget_tokens=budget_tokens,
            budget_money=budget_money,
        )
    except KeyboardInterrupt:
        print("Stopped. Finished episodes are stored, and the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    show(report)
    if report.errors or report["stopped"]:
        raise typer.Exit(1)


def _default_folder(name: str) -> Path:
    folder = Path("runs", name)
    print(f"{'Resuming' if folder.exists() else 'Storing'} the run in {folder}", file=sys.stderr)
    return folder


def _json_object(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise InputError(f"""--extra-body takes a JSON object, such as '{{"top_p": 0.9}}': {error}.""") from error
