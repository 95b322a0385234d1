"""`evaluate`: from a request to a report."""

import hashlib
import inspect
import os
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from agent_envs.baselines.model import ModelPolicy, without_none
from agent_envs.baselines.policy import Policy, policy_settings
from agent_envs.baselines.prompting import PROMPTINGS, Prompting
from agent_envs.baselines.specs import make_policy
from agent_envs.core.chat import ChatFunction
from agent_envs.core.data import file_hash
from agent_envs.core.errors import AgentEnvsError, InputError, SetupError
from agent_envs.core.options import one_of, positive
from agent_envs.core.registry import registered_ids, resolve_id
from agent_envs.core.secrets import redact
from agent_envs.evaluation.budget import Budget, Prices
from agent_envs.evaluation.jobs import Setup, storable
from agent_envs.evaluation.plan import Plan, make_plan, options_by_env, with_policies
from agent_envs.evaluation.player import Executor, Player
from agent_envs.evaluation.report import Report, report_on
from agent_envs.evaluation.scheduler import Scheduler
from agent_envs.evaluation.store import Store
from agent_envs.evaluation.suites import SUITES, Suite

DEFAULT_CONCURRENCY = 16


def evaluate(
    ids: str | Sequence[str] | None = None,
    policy: str | Policy | ChatFunction = "oracle",
    *,
    suite: str | None = None,
    split: str | None = None,
    options: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    system: str | None = None,
    prompting: str | None = None,
    base_url: str | None = None,
    sampling: Mapping[str, Any] | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    executor: str = "local",
    out: str | os.PathLike[str] | Callable[[str], Path] | None = None,
    store: str | None = None,
    prices: tuple[float, float] | None = None,
    budget_tokens: int | None = None,
    budget_money: float | None = None,
    progress: bool = True,
) -> Report:
    """Play a policy on environments and return the report. The same call with the same `out` resumes.

    Args:
        ids: Ids or short names. By default the suite's, or all that this machine can run.
        policy: A callable from chat messages to a string, a `Policy`, or a name such as `"openai:MODEL"`.
        suite: `"agentbench"`, `"agentbench-paper"` or `"cordisbench"`.
        split: The split of every environment.
        options: Options for the environments: `{"level": 2, "KG.endpoint": url}`.
        episodes: Tasks per environment. By default a whole finite split, or 20.
        repeats: Episodes per task, for pass@k and pass^k.
        seed: Chooses the tasks.
        system: A system prompt.
        prompting: A prompting baseline to wrap the policy in: `"act"`, `"react"` or `"few-shot"`.
        base_url: The server of models that are given by name.
        sampling: `temperature`, `max_tokens`, `reasoning_effort` and `extra_body` for a policy given by name.
        concurrency: Episodes in flight.
        executor: `"local"`, or `"ray"` for a cluster.
        out: The run folder, or a function that makes one from a name unique to these settings. With none, only
            the report is kept.
        store: A PostgreSQL address to use in place of SQLite in `out`.
        prices: Money per million input tokens and per million output tokens.
        budget_tokens: Start no episode that would take the run past this many tokens.
        budget_money: The same in money.
        progress: Show progress on standard error.
    """
    positive("concurrency", concurrency)
    one_of("executor", executor, ("local", "ray"))
    if store is not None and out is None:
        raise InputError("A run in a PostgreSQL store needs a folder (out), which records where the run is.")
    budget = Budget(budget_tokens, budget_money, None if prices is None else Prices(*prices))
    preset = Suite() if suite is None else SUITES[one_of("suite", suite, SUITES)]
    named = [ids] if isinstance(ids, str) else list(ids or preset.env_ids)
    env_ids = list(dict.fromkeys(map(resolve_id, named))) or registered_ids()
    if suite is not None and not set(env_ids) <= set(preset.env_ids):
        raise InputError(f"The suite {suite} has only these environments: {', '.join(preset.env_ids)}")
    by_env = options_by_env(env_ids, {**preset.options, **without_none(split=split), **(options or {})})
    policy, settings = _policy(policy, base_url, sampling or {}, preset)
    if prompting is not None:
        if preset.upstream_prompts:
            raise InputError(f"The suite {suite} uses upstream's prompts, so it takes no other prompting.")
        policy = PROMPTINGS[one_of("prompting", prompting, PROMPTINGS)](policy)
        settings = storable(policy.settings) | settings

    plans, skipped = [], {}
    for env_id, env_options in by_env.items():
        try:
            env_options = with_policies(env_id, env_options, base_url)
            setup = Setup(env_id, policy, env_options, system, preset.upstream_prompts, preset.history_tokens)
            plans.append(make_plan(setup, episodes, repeats, seed))
        except AgentEnvsError as error:
            skipped[env_id] = error
    if skipped and (named or not plans):
        raise _cannot_run(skipped)
    if suite is not None:
        _greet_other_seats(plans)

    with ExitStack() as stack:
        folder = out(_run_name(policy, settings, plans)) if callable(out) else out
        kept = folder is not None
        if folder is None:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="agent-envs-"))
        results = stack.enter_context(Store(folder, store, write=True))
        results.declare(
            settings, {plan.setup.env_id: plan.stored for plan in plans}, without_none(prices=budget.prices)
        )
        lanes = [plan.lane(results.finished(plan.setup.env_id)) for plan in plans]
        stopped = Scheduler(lanes, results, make_executor(executor, concurrency), concurrency, budget).run(progress)
        report = report_on([results])
    if not kept:
        report["runs"][0] |= {"name": settings["policy"], "folders": []}
    report.update(stopped=stopped, skipped={env_id: redact(str(error)) for env_id, error in skipped.items()})
    return report


def make_executor(name: str, concurrency: int) -> Executor:
    """Where episodes are played."""
    if one_of("executor", name, ("local", "ray")) == "local":
        return Player()
    from agent_envs.evaluation.cluster import RayExecutor

    return RayExecutor(concurrency)


def _policy(
    policy: str | Policy | ChatFunction, base_url: str | None, sampling: Mapping[str, Any], suite: Suite
) -> tuple[Policy | ChatFunction, dict[str, Any]]:
    sampling = without_none(**sampling)
    if isinstance(policy, str):
        made = make_policy(policy, base_url, **{**suite.sampling, **sampling})
        name = {} if isinstance(made, ModelPolicy) else {"policy": policy}
        return made, storable(sampling | policy_settings(made) | name)
    if sampling:
        raise InputError("sampling applies to a policy given by name. Set it on the policy object itself.")
    if not (isinstance(policy, Policy) or callable(policy)):
        raise InputError(f"A policy is a callable, a Policy or a name, not {type(policy).__name__}.")
    return policy, storable(policy_settings(policy))


def _cannot_run(errors: Mapping[str, AgentEnvsError]) -> AgentEnvsError:
    kind = InputError if all(isinstance(error, InputError) for error in errors.values()) else SetupError
    return kind(redact("Nothing was played:" + "".join(f"\n- {env_id}: {error}" for env_id, error in errors.items())))


def _greet_other_seats(plans: Sequence[Plan]) -> None:
    """A suite is costly, so a host that cannot be reached should stop it before the first episode."""
    for plan in plans:
        for name, seat in plan.setup.options.items():
            if isinstance(seat, ModelPolicy):
                try:
                    seat([{"role": "user", "content": "Reply with the word: ready"}])
                except AgentEnvsError as error:
                    raise _cannot_run({f"{plan.setup.env_id} {name}": error}) from None


def _run_name(policy: object, settings: dict[str, Any], plans: Sequence[Plan]) -> str:
    """A folder name that changes with the settings, and with the source of a policy of the user's own."""
    identity = [settings, [(plan.setup.env_id, plan.stored) for plan in plans]]
    while isinstance(policy, Prompting):
        policy = policy.policy
    module = inspect.getmodule(policy if inspect.isroutine(policy) else type(policy))
    if module and not module.__name__.startswith("agent_envs.") and getattr(module, "__file__", None):
        identity.append(file_hash(Path(str(module.__file__))))
    readable = re.sub(r"[^A-Za-z0-9.]+", "-", settings["policy"])[-60:].strip("-.")
    return f"{readable}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:8]}"
