"""One episode played for training: its record, and the faults that mask it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, cast

import gymnasium as gym

from agent_envs.baselines.chat_tokens import ChatTokens
from agent_envs.baselines.model import without_none
from agent_envs.baselines.policy import PolicyError
from agent_envs.core.chat import Message, Reply
from agent_envs.core.env import Info, TextEnv
from agent_envs.core.errors import BackendError, InputError, SetupError, UnplayableTask
from agent_envs.core.registry import resolve_id
from agent_envs.core.secrets import redact
from agent_envs.wrappers import ChatHistory
from agent_envs.wrappers.context_limit import CONTEXT_LIMIT_EXCEEDED
from agent_envs.wrappers.finish_reason import ENVIRONMENT_ERROR, POLICY_ERROR, UNPLAYABLE_TASK

EnvFactory = Callable[[], gym.Env[str, str]]
#: An id, a short name, or a function that makes a new environment.
EnvSource = str | EnvFactory

FAULTS = {BackendError: ENVIRONMENT_ERROR, UnplayableTask: UNPLAYABLE_TASK, PolicyError: POLICY_ERROR}


def env_factory(source: EnvSource, options: dict[str, Any]) -> EnvFactory:
    """The function that makes copies of an environment."""
    if isinstance(source, str):
        return partial(gym.make, resolve_id(source), **options)
    if not callable(source):
        raise InputError(f"Each episode needs its own copy, so pass an id or a function that makes one, not {source}.")
    return partial(source, **options)


class Task(NamedTuple):
    """What the members of a group share. `environment` is a key of the mapping, where several were given."""

    seed: int = 0
    task_id: str | None = None
    level: int | None = None
    environment: str | None = None


@dataclass(slots=True)
class Trajectory:
    """A played episode. The token fields stay empty where no tokenizer is known."""

    task: Task
    task_id: str = ""
    messages: list[Message] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    #: One for each reply. What an early stop earns is added to the last.
    rewards: list[float] = field(default_factory=list)
    #: The episode's total. None, never 0, when a fault masked the episode.
    reward: float | None = 0.0
    finish_reason: str = ""
    error: str = ""
    #: The last `info`.
    info: Info = field(default_factory=dict)
    prompt_ids: list[int] = field(default_factory=list)
    #: Replies and the observations between them. `logprobs` and `loss_mask` have the same length.
    completion_ids: list[int] = field(default_factory=list)
    #: 0.0 for the environment's tokens, and NaN where the policy gave none.
    logprobs: list[float] = field(default_factory=list)
    #: 1 for the policy's tokens. All 0 in a masked episode.
    loss_mask: list[int] = field(default_factory=list)

    @property
    def masked(self) -> bool:
        """Whether a fault ended the episode, so that it says nothing about the policy."""
        return self.reward is None


class LiveEpisode:
    """Plays one task and fills in its `Trajectory`. Its methods record a fault and do not raise it."""

    def __init__(self, env: gym.Env[str, str], task: Task, system: str | None, chat: ChatTokens | None) -> None:
        self.env = env
        self.record = Trajectory(task)
        self._history = ChatHistory(env, system)
        self._chat = chat
        # These join the completion only with the next reply, so that it always ends on the policy's tokens.
        self._unanswered: list[int] = []

    @property
    def core(self) -> TextEnv[Any]:
        return cast(TextEnv[Any], self.env.unwrapped)

    @property
    def running(self) -> bool:
        return not self.record.finish_reason

    @property
    def conversation(self) -> list[Message]:
        """A copy, so that a policy which edits its messages cannot change the record."""
        return [dict(message) for message in self.record.messages]

    @contextmanager
    def masking_faults(self) -> Iterator[None]:
        try:
            yield
        except SetupError:  # Every other episode would meet it too, and training would go on with no signal.
            raise
        except tuple(FAULTS) as error:
            record = self.record
            record.finish_reason = next(reason for kind, reason in FAULTS.items() if isinstance(error, kind))
            record.reward, record.error, record.loss_mask = None, redact(str(error)), [0] * len(record.loss_mask)

    def start(self) -> None:
        record, task = self.record, self.record.task
        with self.masking_faults():
            options = without_none(task_id=task.task_id, level=task.level)
            _, record.info = self._history.reset(seed=task.seed, options=options)
            record.task_id, record.messages = record.info["task_id"], self._history.messages

    def next_prompt(self) -> list[int]:
        """The tokens so far, then the newest observation. Call it once before each reply."""
        record = self.record
        assert self._chat is not None
        if record.replies:
            self._unanswered = self._chat.observation(record.messages[-1], record.completion_ids[-1])
        else:
            tools = self.core.tools if self.core.protocol == "tools" else None
            record.prompt_ids = self._chat.prompt(record.messages, tools)
        return record.prompt_ids + record.completion_ids + self._unanswered

    def add_tokens(self, reply: Reply) -> None:
        """Append the observation that `next_prompt` tokenised, and the reply to it."""
        record, observed = self.record, self._unanswered
        assert self._chat is not None
        if reply.tool_calls:
            raise InputError("Native tool calls cannot be tokenised as they were sampled. Return the reply's text.")
        ids = list(reply.token_ids or self._chat.reply(reply.text))
        logprobs = list(reply.logprobs) if reply.token_ids and reply.logprobs else [math.nan] * len(ids)
        if len(logprobs) != len(ids):
            raise InputError(f"The policy gave {len(ids)} token ids but {len(logprobs)} log-probabilities.")
        record.completion_ids += observed + ids
        record.logprobs += [0.0] * len(observed) + logprobs
        record.loss_mask += [0] * len(observed) + [1] * len(ids)

    def step(self, reply: Reply) -> None:
        record = self.record
        record.replies.append(reply)
        with self.masking_faults():
            _, reward, terminated, truncated, record.info = self._history.step(reply)
            record.rewards.append(reward)
            record.reward = sum(record.rewards)
            if terminated or truncated:
                record.finish_reason = record.info.get("finish_reason") or "complete"

    def stop(self, finish_reason: str = CONTEXT_LIMIT_EXCEEDED) -> None:
        """End the episode with the score earned so far."""
        record = self.record
        with self.masking_faults():
            reward, info = self.core.stop()
            record.reward = sum(record.rewards) + reward
            if record.rewards:
                record.rewards[-1] += reward
            record.finish_reason = finish_reason
            record.info = record.info | info | {"finish_reason": finish_reason}
