"""Prompting baselines. Each wraps a policy and changes only the first user message that it is sent."""

import threading
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from agent_envs.baselines.policy import Policy, policy_settings
from agent_envs.core.chat import ChatFunction, Message, policy_name
from agent_envs.core.env import TextEnv
from agent_envs.core.errors import NoReference
from agent_envs.core.options import one_of, positive
from agent_envs.core.tasks import LEVELS

_REPLY_FORM_OPTIONS = ("protocol", "rules", "only_actions")
_TASK_CHOICE_OPTIONS = ("split", "level", "max_rounds")
_TRIES_PER_EXAMPLE = 20
_one_at_a_time = threading.Lock()  # Not on the policy, which is pickled for clusters.


class Prompting(Policy):
    """A way to prompt any policy. The model's own replies and the environment's later observations are untouched."""

    style: ClassVar[str]

    def __init__(self, policy: Policy | ChatFunction) -> None:
        self.policy = policy
        self.name = policy_name(policy)

    @property
    def settings(self) -> dict[str, Any]:
        return policy_settings(self.policy) | {"prompting": self.style}

    def opening(self, env: TextEnv[Any], observation: str) -> str:
        """What to send in place of the episode's first observation."""
        raise NotImplementedError

    def bind(self, env: TextEnv[Any]) -> ChatFunction:
        respond = self.policy.bind(env) if isinstance(self.policy, Policy) else self.policy

        def prompted(messages: list[Message]) -> Any:
            first = next(index for index, message in enumerate(messages) if message["role"] == "user")
            opening = messages[first] | {"content": self.opening(env, messages[first]["content"])}
            return respond([*messages[:first], opening, *messages[first + 1 :]])

        return prompted


class ActOnly(Prompting):
    """Asks for actions without reasoning."""

    style = "act"

    def opening(self, env: TextEnv[Any], observation: str) -> str:
        return (
            f"{observation}\n\nIn this episode, do not write out any reasoning or explanation. "
            "Each reply holds your action, in the required form, and nothing else."
        )


class ReAct(Prompting):
    """Asks for a thought before each action (Yao et al., 2023)."""

    style = "react"

    def opening(self, env: TextEnv[Any], observation: str) -> str:
        return (
            f'{observation}\n\nStart each reply with "Thought:" and a few sentences on what you have learnt so far, '
            "what is left to do, and which step comes next. Then, on a new line, give one action in the required "
            "form. Stop there: its result comes in the next message."
        )


class _Example(NamedTuple):
    task_id: str
    transcript: str


class FewShot(Prompting):
    """Shows reference episodes of generated training tasks, between the instructions and the task.

    Every episode of an environment sees the same examples, except that a task is never its own example.

    Args:
        policy: The policy to prompt.
        shots: How many examples.
        level: Their difficulty. Higher levels make longer prompts.
        seed: Chooses them.
    """

    style = "few-shot"

    def __init__(self, policy: Policy | ChatFunction, shots: int = 2, level: int = 2, seed: int = 0) -> None:
        super().__init__(policy)
        self.shots = positive("shots", shots)
        self.level = one_of("level", level, LEVELS)
        self.seed = seed
        self._examples: dict[tuple[type, str], list[_Example]] = {}

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"shots": self.shots, "shot_level": self.level, "shot_seed": self.seed}

    def opening(self, env: TextEnv[Any], observation: str) -> str:
        env = getattr(env, "member", env)  # In a mixture, the episode's environment.
        examples = [example for example in self._examples_for(env) if example.task_id != env.task_id][: self.shots]
        shown = "".join(f"<example>\n{example.transcript}\n</example>\n\n" for example in examples)
        head = f"{env.instructions}\n\n" if observation.startswith(f"{env.instructions}\n\n") else ""
        return f"{head}Solved examples of other tasks follow.\n\n{shown}Now your task.\n\n{observation[len(head) :]}"

    def _examples_for(self, env: TextEnv[Any]) -> list[_Example]:
        options = _example_options(env)
        key = (type(env), repr(options))
        if key not in self._examples:
            with _one_at_a_time:
                if key not in self._examples:
                    with type(env)(**options, level=self.level) as source:
                        self._examples[key] = _solved_examples(source, self.shots + 1, self.seed)
        return self._examples[key]


def _example_options(env: TextEnv[Any]) -> dict[str, Any]:
    """The options that shape how an episode reads. Those that belong to official data or call a model stay behind."""
    spec_options = env.spec.kwargs if env.spec else {"protocol": env.protocol, "rules": env.rules}
    return {
        name: value
        for name, value in spec_options.items()
        if name not in (*_TASK_CHOICE_OPTIONS, *env.policy_options)
        and (env.generated or name in _REPLY_FORM_OPTIONS or isinstance(value, bool))
    }


def _solved_examples(env: TextEnv[Any], wanted: int, first_seed: int) -> list[_Example]:
    examples: list[_Example] = []
    for seed in range(first_seed, first_seed + wanted * _TRIES_PER_EXAMPLE):
        env.reset(seed=seed)
        while env.running:
            env.step(env.reference_reply())
        if env.success:
            exchanges = [text for event in env.events[1:] for text in (event.argument, event.observation)]
            examples.append(_Example(env.task_id, _transcript([env.task_text, *exchanges[:-1]])))
            if len(examples) == wanted:
                return examples
    raise NoReference(f"The reference of {type(env).__name__} solves too few tasks to give examples.")


def _transcript(turns: Sequence[str]) -> str:
    return "\n\n".join(f"[{'You' if number % 2 else 'Environment'}]\n{text}" for number, text in enumerate(turns))


#: The baselines by the names that `--prompting` takes.
PROMPTINGS: dict[str, type[Prompting]] = {kind.style: kind for kind in (ActOnly, ReAct, FewShot)}
