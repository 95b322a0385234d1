"""Progress on standard error: live bars on a terminal, and an occasional line in a log."""

import time
from collections.abc import Mapping, Sequence
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from agent_envs.core.registry import short_name
from agent_envs.evaluation.budget import Prices
from agent_envs.evaluation.jobs import Lane
from agent_envs.evaluation.tally import Tally

_LOG_EVERY_SECONDS = 15.0


class ProgressDisplay:
    """Shows each environment's running score, finish reasons and cost."""

    def __init__(self, lanes: Sequence[Lane], prices: Prices | None, enabled: bool) -> None:
        self._lanes, self._prices, self._enabled = lanes, prices, enabled
        self._console = Console(stderr=True, markup=False, highlight=False)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(12),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[status]}", markup=False),
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            disable=not (enabled and (self._console.is_terminal or self._console.is_jupyter)),
        )
        self._rows = [self._bars.add_task(short_name(lane.env_id), total=lane.planned, status="") for lane in lanes]
        self._drawn = time.monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bars.stop()

    def update(self, tallies: Mapping[str, Tally]) -> None:
        now = time.monotonic()
        if not self._enabled or now - self._drawn < (_LOG_EVERY_SECONDS if self._bars.disable else 0.2):
            return
        self._drawn = now
        for lane, row in zip(self._lanes, self._rows, strict=True):
            tally = tallies[lane.env_id]
            done, status = tally.finish_reasons.total(), self._status(tally)
            self._bars.update(row, completed=done, status=status)
            if self._bars.disable and done < lane.planned:
                self._console.print(f"{short_name(lane.env_id)} {done}/{lane.planned}  {status}", soft_wrap=True)
        self._bars.refresh()

    def _status(self, tally: Tally) -> str:
        parts = [] if tally.score is None else [f"score {tally.score:.3f}"]
        if self._prices:
            parts.append(f"cost {self._prices.cost(tally.input_tokens, tally.output_tokens):.4g}")
        elif tokens := tally.input_tokens + tally.output_tokens:
            parts.append(f"{tokens:,} tokens")
        return ", ".join([*parts, *(f"{reason} {count}" for reason, count in tally.finish_reasons.most_common())])
