"""An environment as the class that TRL's `environment_factory` expects: each public method is a tool."""

import asyncio
import inspect
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ClassVar, Literal, cast

import gymnasium as gym

from agent_envs.core.actions import Call
from agent_envs.core.chat import Reply
from agent_envs.core.env import TextEnv
from agent_envs.core.errors import InputError
from agent_envs.core.registry import short_name
from agent_envs.integrations.mixture import Mixture
from agent_envs.integrations.rollout_episode import EnvFactory, LiveEpisode, Task, Trajectory

EPISODE_OVER = "The episode is over. Reply without a tool call."

_HINTS = {"string": str, "integer": int, "array": list[str]}


class ToolEnvironment:
    """One of the trainer's pooled environments. Subclasses add a method for each action."""

    _make: ClassVar[EnvFactory]

    def __init__(self) -> None:
        self._env = type(self)._make()
        weakref.finalize(self, self._env.close)  # TRL closes nothing, and would offer a `close` method to the model.
        # One thread, so that the calls of one reply run in order while other episodes' run beside them.
        self._thread = ThreadPoolExecutor(1, "agent-envs-trl")
        self._failure: Exception | None = None

    @property
    def trajectory(self) -> Trajectory:
        """The episode so far, for reward functions."""
        return self._episode.record

    def reset(self, seed: int | None = None, task_id: str | None = None, level: int | None = None, **_: Any) -> str:
        """Start the task of a dataset row."""
        if seed is None and task_id is None:
            raise InputError(
                "A row has no seed or task_id, so the members of a group would play different tasks. "
                "Pass train_dataset=task_dataset(...)."
            )
        self._episode, self._failure = LiveEpisode(self._env, Task(seed or 0, task_id, level), None, None), None
        self._episode.start()
        return str(self.trajectory.messages[0]["content"]) if self._episode.running else EPISODE_OVER

    def get_reward(self) -> float | None:
        """The episode's reward, or None if a fault masked it. One left unfinished keeps the score earned so far."""
        if self._failure is not None:
            raise self._failure
        if self._episode.running:
            self._episode.stop("task_limit_exceeded")
        return self.trajectory.reward

    def _call(self, call: Call) -> str:
        episode = self._episode
        if self._failure is not None or not episode.running:
            return EPISODE_OVER
        try:
            episode.step(Reply(episode.core.write(call)))
        except Exception as error:  # TRL would show it to the model and train on, as if the model had erred.
            self._failure = error
        if self._failure is not None or episode.record.masked:
            return EPISODE_OVER
        observation = str(episode.record.messages[-1]["content"])
        return observation if episode.running else f"{observation}\n\n{EPISODE_OVER}"


def mixture_members(make: EnvFactory) -> dict[str, EnvFactory]:
    """If `make` makes a mixture: for each of its environments, the same mixture narrowed to that one."""

    def narrowed(env_id: str) -> gym.Env[str, str]:
        env = make()
        mixture = cast(Mixture, env.unwrapped)
        mixture.weights, mixture.env_id = {env_id: 1.0}, env_id
        return env

    with make() as env:
        env_ids = env.unwrapped.weights if isinstance(env.unwrapped, Mixture) else {}
    return {short_name(env_id): partial(narrowed, env_id) for env_id in env_ids}


def tool_environment_class(make: EnvFactory, name: str | None) -> type[ToolEnvironment]:
    """The adapter for what `make` makes. TRL logs rewards under its name."""
    with make() as env:
        core = cast(TextEnv[Any], env.unwrapped)
        if isinstance(env.unwrapped, Mixture) and len(env.unwrapped.weights) > 1:
            raise InputError("Pass a mixture to environment_factory by itself, not inside a mapping.")
        if core.protocol != "tools":
            raise InputError('environment_factory needs an environment that is made with protocol="tools".')
        methods = {tool["function"]["name"]: _method(tool["function"], core.blocking) for tool in core.tools}
        own_name = short_name(env.spec.id) if env.spec else type(core).__name__
    for tool in methods:
        if tool.startswith("_") or hasattr(ToolEnvironment, tool):
            raise InputError(f"TRL cannot offer an action named {tool}. Rename it, or use rollout_func.")
    return type(name or own_name, (ToolEnvironment,), methods | {"_make": staticmethod(make)})


def _method(tool: Mapping[str, Any], blocking: bool) -> Callable[..., Any]:
    """A method from which transformers reads this schema back. It takes any arguments: the environment judges them."""

    def call(self: ToolEnvironment, /, **arguments: Any) -> str:
        return self._call(Call(tool["name"], arguments))

    async def call_in_thread(self: ToolEnvironment, /, **arguments: Any) -> str:
        return await asyncio.wrap_future(self._thread.submit(call, self, **arguments))

    schemas, required = tool["parameters"]["properties"], tool["parameters"]["required"]
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)] + [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=_hint(schema),
            default=inspect.Parameter.empty if name in required else None,
        )
        for name, schema in schemas.items()
    ]
    described = "".join(f"\n    {name}: {schema['description']}" for name, schema in schemas.items())
    method: Any = call_in_thread if blocking else call
    method.__name__ = method.__qualname__ = tool["name"]
    method.__doc__ = f"{tool['description']}\n\nArgs:{described}" if described else tool["description"]
    method.__signature__ = inspect.Signature(parameters)
    method.__annotations__ = {name: _hint(schema) for name, schema in schemas.items()}
    return cast(Callable[..., Any], method)


def _hint(schema: Mapping[str, Any]) -> Any:
    return Literal[tuple(schema["enum"])] if "enum" in schema else _HINTS.get(schema.get("type", ""), Any)
