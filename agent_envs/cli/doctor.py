"""`agent-envs doctor`."""

from typing import Annotated

import typer

from agent_envs.cli.common import Assignments, BaseUrl, parse_assignments, show


def doctor(
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="By default all.")] = None,
    host: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Score this puzzle host on guesses that people labelled.")
    ] = None,
    assignments: Assignments = None,
    base_url: BaseUrl = None,
) -> None:
    """Check what this machine can run. Exits with 1 if an environment that you name cannot start."""
    from agent_envs.baselines.specs import make_policy
    from agent_envs.core.options import option_names
    from agent_envs.core.registry import env_class, registered_ids, resolve_id
    from agent_envs.evaluation.diagnosis import diagnose
    from agent_envs.evaluation.plan import options_by_env, with_policies
    from agent_envs.evaluation.terminal import table

    env_ids = [resolve_id(name) for name in names or ()]
    options = parse_assignments(assignments)
    if host:
        options["host"] = make_policy(host, base_url, temperature=0)
        env_ids = env_ids or [env_id for env_id in registered_ids() if "host" in option_names(env_class(env_id))]
    rows, all_start = [], True
    for env_id, env_options in options_by_env(env_ids or registered_ids(), options).items():
        checks = diagnose(env_id, with_policies(env_id, env_options, base_url))
        all_start &= checks[0].ok
        rows += [
            ["" if place else env_id, check.name, "ok" if check.ok else "no", check.detail]
            for place, check in enumerate(checks)
        ]
    show(table(("Environment", "Check", "Result", "Detail"), rows))
    if env_ids and not all_start:
        raise typer.Exit(1)
