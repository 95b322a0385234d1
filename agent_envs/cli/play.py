"""`agent-envs play`."""

import sys
from typing import Annotated, Any, cast

import typer

from agent_envs.cli.common import Assignments, BaseUrl, EnvId, Split, env_options
from agent_envs.core.errors import NoReference
from agent_envs.core.text import printable


def play(
    name: EnvId,
    split: Split = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Chooses the task.")] = None,
    task_id: Annotated[str | None, typer.Option(help="The task to play.")] = None,
    assignments: Assignments = None,
    base_url: BaseUrl = None,
) -> None:
    """Play one episode at the keyboard."""
    import gymnasium as gym

    from agent_envs.core.env import TextEnv
    from agent_envs.core.registry import resolve_id

    env_id = resolve_id(name)
    with gym.make(env_id, **env_options(env_id, assignments, split, base_url)) as env:
        observation, info = env.reset(seed=seed, options={"task_id": task_id})
        print(f"{info['task_id']}: end each reply with an empty line. ? shows the reference reply; Ctrl-D leaves.\n")
        print(printable(observation))
        while not info["finish_reason"] and (reply := _read_reply()) is not None:
            if reply == "?":
                try:
                    print(printable(cast(TextEnv[Any], env.unwrapped).reference_reply()))
                except NoReference as error:
                    print(error)
            else:
                observation, _, _, _, info = env.step(reply)
                print(printable(observation))
    print(f"\n{info['finish_reason'] or 'Left'} after {info['round']} rounds, with a score of {info['score']:.3f}.")


def _read_reply() -> str | None:
    """Lines up to an empty one that is outside a code fence. None at the end of input."""
    print("\n> ", end="", flush=True)
    reply = ""
    while line := sys.stdin.readline():
        if not line.strip() and reply.strip() and reply.count("```") % 2 == 0:
            break
        reply += line
    return reply.strip() or None
