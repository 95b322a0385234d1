"""`agent-envs report` and `agent-envs export`."""

import json
import sys
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from agent_envs.cli.common import StoreUrl, show


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Later runs are compared with the first.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page that works offline.")] = None,
    store: StoreUrl = None,
) -> None:
    """Show the scores of stored runs."""
    from agent_envs.evaluation.report import load_report
    from agent_envs.evaluation.terminal import render

    results = load_report(*folders, store=store)
    if html is not None:
        from agent_envs.evaluation.page import write_page

        write_page(results, html, store)
    if as_json:
        print(results.to_json())
    else:
        show(render(results, details=True))


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    format: Annotated[str, typer.Option(help="jsonl (everything), sft or sft-tools (solved episodes).")] = "jsonl",
    min_score: Annotated[float | None, typer.Option(help="Keep the episodes that score at least this.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default standard output.")] = None,
    store: StoreUrl = None,
) -> None:
    """Write one episode a line, as JSON."""
    from agent_envs.evaluation.export import export_records

    records = export_records(folder, format, min_score, store)
    first = list(islice(records, 1))  # A wrong folder must fail before an earlier export is overwritten.
    if not first:
        print("No episode qualifies. With --format sft, --min-score 0 keeps unsolved ones too.", file=sys.stderr)
    with out.open("w", encoding="utf-8") if out else nullcontext(sys.stdout) as file:
        file.writelines(f"{json.dumps(record)}\n" for record in chain(first, records))
