"""Keeps episodes in flight: shares threads among environments, retries failures, and stores each result."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence

from agent_envs.core.options import positive
from agent_envs.evaluation.budget import Budget
from agent_envs.evaluation.episode import ERRORS
from agent_envs.evaluation.jobs import Job, Lane
from agent_envs.evaluation.player import Executor, Interrupted
from agent_envs.evaluation.progress import ProgressDisplay
from agent_envs.evaluation.store import Store

ATTEMPTS = 3
FAILURES_THAT_CLOSE_A_LANE = 50
_EPISODES_WITHOUT_USAGE = 20  # Not 1, because a trial may have scripted arms beside its models.
_REDRAW_SECONDS = 0.25
_GRACE_SECONDS = 2.0
_FILES_PER_EPISODE = 16


def _allow_open_files(count: int) -> None:
    """Hundreds of sandboxes and connections outgrow the usual soft limit of 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))


class Scheduler:
    """Plays the lanes' jobs. A thread takes its next job only once its last is committed, so a kill loses none."""

    def __init__(
        self, lanes: Sequence[Lane], store: Store, executor: Executor, concurrency: int, budget: Budget
    ) -> None:
        self._lanes = lanes
        self._open = list(lanes)
        self._store = store
        self._executor = executor
        self._concurrency = positive("concurrency", concurrency)
        self._budget = budget
        self._tallies = store.tallies()
        self._changed = threading.Condition()
        self._in_flight: Counter[str] = Counter()
        self._failures_in_a_row: Counter[str] = Counter()
        self._played = 0
        self._fatal: BaseException | None = None
        self._stopped = threading.Event()
        self._reasons: dict[str, None] = {}

    def run(self, progress: bool) -> list[str]:
        """Play until nothing is left. Returns the reasons, if any, why some jobs were not started."""
        count = min(self._concurrency, sum(lane.planned for lane in self._lanes))
        _allow_open_files(count * _FILES_PER_EPISODE)
        threads = [threading.Thread(target=self._work, name="agent-envs-episode", daemon=True) for _ in range(count)]
        try:
            with ProgressDisplay(self._lanes, self._budget.prices, progress) as display:
                for thread in threads:
                    thread.start()
                for thread in threads:
                    while thread.is_alive() and self._fatal is None:
                        thread.join(_REDRAW_SECONDS)
                        with self._changed:
                            display.update(self._tallies)
                with self._changed:
                    display.update(self._tallies)
        finally:
            self._stop(threads)
        if self._fatal is not None:
            raise self._fatal
        return list(self._reasons)

    def _stop(self, threads: list[threading.Thread]) -> None:
        self._stopped.set()
        with self._changed:
            self._changed.notify_all()
        self._executor.close()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))

    def _work(self) -> None:
        try:
            while job := self._next_job():
                self._play(job)
        except Interrupted:
            pass
        except BaseException as error:
            if not self._stopped.is_set():
                self._fatal = error
                self._stopped.set()

    def _next_job(self) -> Job | None:
        with self._changed:
            while self._open and not self._stopped.is_set():
                if self._in_flight.total() and not self._affordable():
                    self._changed.wait()
                    continue
                lane = min(self._open, key=lambda lane: self._in_flight[lane.env_id])
                self._open.remove(lane)
                if (job := next(lane.jobs, None)) is not None and not self._must_close(lane):
                    self._open.append(lane)
                    self._in_flight[lane.env_id] += 1
                    return job
            return None

    def _must_close(self, lane: Lane) -> bool:
        if self._budget.limited and self._spent() >= 1:
            self._reasons["The budget is spent. Raise it and run the same command to go on."] = None
        elif self._budget.limited and self._usage_is_unreported():
            self._reasons["The policy reports no tokens, so the budget cannot be kept. Run without one."] = None
        elif self._failures_in_a_row[lane.env_id] >= FAILURES_THAT_CLOSE_A_LANE:
            self._reasons[f"{lane.env_id} stopped after {FAILURES_THAT_CLOSE_A_LANE} errors in a row."] = None
        else:
            return False
        return True

    def _usage_is_unreported(self) -> bool:
        reported = any(tally.input_tokens or tally.output_tokens for tally in self._tallies.values())
        return not reported and self._in_flight.total() + self._played >= _EPISODES_WITHOUT_USAGE

    def _spent(self) -> float:
        tallies = self._tallies.values()
        return self._budget.share(sum(t.input_tokens for t in tallies), sum(t.output_tokens for t in tallies))

    def _affordable(self) -> bool:
        """Whether the budget covers one more episode besides those in flight, at the mean cost so far.

        Episodes are never cut off for the budget, because that would leave only the short ones to be scored.
        """
        if not self._budget.limited:
            return True
        flying, measured = self._in_flight.total(), sum(tally.attempts for tally in self._tallies.values())
        return flying <= measured and self._spent() * (1 + (flying + 1) / measured) <= 1

    def _play(self, job: Job) -> None:
        env_id = job.setup.env_id
        for attempt in range(1, ATTEMPTS + 1):
            episode, worth_retrying, fatal = self._executor.play(job)
            if fatal is not None:
                raise fatal
            self._store.add(episode)
            with self._changed:
                self._tallies[env_id].spend(episode)
                if not worth_retrying or attempt == ATTEMPTS or self._spent() >= 1:
                    self._tallies[env_id].finish(episode)
                    self._in_flight[env_id] -= 1
                    failed = episode.finish_reason in ERRORS
                    self._played += not failed
                    self._failures_in_a_row[env_id] = self._failures_in_a_row[env_id] + 1 if failed else 0
                    self._changed.notify_all()
                    return
            if self._stopped.wait(0.1 * attempt):
                return
