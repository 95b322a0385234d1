"""`agent-envs list`."""

from agent_envs.cli.common import show


def list_environments() -> None:
    """Show the environments and their splits."""
    from agent_envs.core.registry import env_class, registered_ids
    from agent_envs.core.tasks import GENERATED, GENERATED_TEST
    from agent_envs.evaluation.terminal import table

    rows = []
    for env_id in registered_ids():
        cls = env_class(env_id)
        summary = (cls.__doc__ or "").strip().partition("\n")[0]
        rows.append([env_id, ", ".join((GENERATED, GENERATED_TEST, *cls.official_splits)), summary])
    show(table(("Id", "Splits", "Task"), rows))
