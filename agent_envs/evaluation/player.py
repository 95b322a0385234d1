"""Plays jobs in this process, and turns each kind of failure into a finish reason."""

import threading
from collections import defaultdict
from time import perf_counter
from typing import NamedTuple, Protocol

import gymnasium as gym

from agent_envs.baselines.policy import ContextOverflow, bind
from agent_envs.core.chat import Message
from agent_envs.core.env import Info
from agent_envs.core.errors import AgentEnvsError, NoReference, PolicySetupError, SetupError, UnplayableTask
from agent_envs.core.secrets import redact
from agent_envs.core.text import well_formed
from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.jobs import Env, Job, Setup
from agent_envs.wrappers import ChatHistory, truncate_history
from agent_envs.wrappers.context_limit import CONTEXT_LIMIT_EXCEEDED
from agent_envs.wrappers.finish_reason import ENVIRONMENT_ERROR, POLICY_ERROR, UNPLAYABLE_TASK


class Played(NamedTuple):
    """An attempt at a job. `fatal` is an error that every other job would meet too."""

    episode: Episode
    worth_retrying: bool = False
    fatal: AgentEnvsError | None = None


class Executor(Protocol):
    """Where episodes are played. Many threads call `play` at once."""

    def play(self, job: Job) -> Played: ...

    def close(self) -> None: ...


class Interrupted(BaseException):
    """The run stopped while this episode was in flight."""


class _PolicyFailed(Exception):
    """Marks its cause as the policy's, not the environment's."""


class Player:
    """The local executor. It keeps environments between episodes, so only the first pays for `gym.make`."""

    def __init__(self) -> None:
        self._idle: defaultdict[Setup, list[ChatHistory]] = defaultdict(list)
        self._lock = threading.Lock()
        self._closed = False

    def play(self, job: Job) -> Played:
        episode = job.new_episode()
        env, reusable = None, False
        try:
            env = self._take(job.setup)
            self._play(env, job, episode)
            reusable = True
        except UnplayableTask as error:
            episode.finish_reason, episode.error = UNPLAYABLE_TASK, _describe(error)
            episode.score = 0.0 if env is not None and env.core.paper else None
        except _PolicyFailed as failure:
            reusable = True
            return failed(episode, POLICY_ERROR, failure.__cause__)
        except Exception as error:
            return failed(episode, ENVIRONMENT_ERROR, error)
        finally:
            if env is not None:
                self._put_back(job.setup, env, reusable)
        return Played(episode)

    def close(self) -> None:
        """Close the idle environments. Those in use close at their next turn."""
        with self._lock:
            self._closed = True
            idle = [env for envs in self._idle.values() for env in envs]
            self._idle.clear()
        for env in idle:
            env.close()

    def _take(self, setup: Setup) -> ChatHistory:
        with self._lock:
            if self._idle[setup]:
                return self._idle[setup].pop()
        env: Env = gym.make(setup.env_id, **setup.options)
        for wrap in setup.wrappers:
            env = wrap(env)
        return ChatHistory(env, setup.system)

    def _put_back(self, setup: Setup, env: ChatHistory, reusable: bool) -> None:
        with self._lock:
            if reusable and not self._closed:
                self._idle[setup].append(env)
                return
        env.close()

    def _play(self, env: ChatHistory, job: Job, episode: Episode) -> None:
        start = perf_counter()
        _, info = env.reset(seed=job.seed, options={"task_id": job.task_id})
        episode.messages, episode.env_seconds = env.messages, perf_counter() - start
        respond, done = None, False
        while not done:
            if self._closed:
                raise Interrupted
            prompt = _prompt(env, job.setup)
            asked = perf_counter()
            try:
                respond = respond or bind(job.setup.policy, env)
                reply = respond(prompt)
            except ContextOverflow:
                info |= env.core.stop()[1] | {"finish_reason": CONTEXT_LIMIT_EXCEEDED}
                break
            except Exception as error:
                raise _PolicyFailed from error
            answered = perf_counter()
            episode.input_tokens += reply.usage.input_tokens
            episode.output_tokens += reply.usage.output_tokens
            episode.cut_replies += reply.stop_reason == "length"
            episode.policy_seconds += answered - asked
            _, reward, terminated, truncated, info = env.step(reply)
            env_seconds = perf_counter() - answered
            episode.env_seconds += env_seconds
            episode.replies.append(
                {
                    "policy_seconds": round(answered - asked, 6),
                    "env_seconds": round(env_seconds, 6),
                    "input_tokens": reply.usage.input_tokens,
                    "output_tokens": reply.usage.output_tokens,
                    "stop_reason": reply.stop_reason,
                    "reward": reward,
                }
            )
            done = terminated or truncated
        _grade(episode, env, info)
        if job.setup.annotate:
            episode.notes |= job.setup.annotate(env, episode)


def _prompt(env: ChatHistory, setup: Setup) -> list[Message]:
    """A copy, so that a policy which edits its messages cannot change the record."""
    messages = [dict(message) for message in env.messages]
    if setup.upstream_prompts:
        start = 1 if setup.system else 0
        messages[start:] = env.core.upstream_messages(messages[start:])
    return truncate_history(messages, setup.history_tokens) if setup.history_tokens else messages


def _grade(episode: Episode, env: ChatHistory, info: Info) -> None:
    episode.finish_reason, episode.rounds = info["finish_reason"], info["round"]
    episode.score, episode.success = info["score"], info["success"]
    episode.metrics, episode.tags = info["metrics"], info["tags"]
    episode.stratum = env.core.stratum(episode.tags)


def failed(episode: Episode, finish_reason: str, error: BaseException | None) -> Played:
    """Record the error, and judge whether another attempt could help."""
    episode.finish_reason, episode.score, episode.success = finish_reason, None, False
    episode.error = _describe(error)
    fatal = PolicySetupError(episode.error) if isinstance(error, PolicySetupError) else None
    return Played(episode, not isinstance(error, SetupError | NoReference), fatal)


def _describe(error: BaseException | None) -> str:
    text = str(error) if isinstance(error, AgentEnvsError) else f"{type(error).__name__}: {error}"
    return well_formed(redact(text)).replace("\0", "?")
