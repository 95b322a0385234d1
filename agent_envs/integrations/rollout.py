"""Plays many episodes in step, for policies that generate in batches."""

import inspect
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import index
from statistics import fmean, pstdev
from typing import Any, Protocol, Self, runtime_checkable

import gymnasium as gym

from agent_envs.baselines.chat_tokens import ChatTokens
from agent_envs.baselines.policy import ContextOverflow, Policy, bind
from agent_envs.core.chat import Message, Reply, as_reply, wait_for
from agent_envs.core.errors import InputError
from agent_envs.core.options import one_of, positive
from agent_envs.integrations.rollout_episode import EnvSource, LiveEpisode, Task, Trajectory, env_factory

__all__ = ["ChatTokens", "Rollouts", "Task", "TokenPolicy", "Trajectory", "advantages", "rollout"]

DEFAULT_THREADS = 32

#: From the conversations of all unfinished episodes to one reply each. It may be async.
BatchFunction = Callable[[list[list[Message]]], Any]


@runtime_checkable
class TokenPolicy(Protocol):
    """A policy that continues token ids, as `TransformersPolicy` does."""

    chat: ChatTokens
    #: An episode whose next prompt has this many tokens ends as `context_limit_exceeded`.
    context_size: int

    def complete(self, prompts: Sequence[Sequence[int]]) -> Sequence[Reply]: ...


class Rollouts:
    """Copies of an environment that are kept from one batch to the next.

    Args:
        env: An id, a function that makes an environment, or a mapping of names to those, chosen by `Task.environment`.
        threads: The most blocking environments that step at once.
        **options: Passed to `gym.make`, or to the function.
    """

    def __init__(
        self, env: EnvSource | Mapping[str, EnvSource], *, threads: int = DEFAULT_THREADS, **options: Any
    ) -> None:
        sources: dict[str | None, EnvSource] = dict(env.items()) if isinstance(env, Mapping) else {None: env}
        self._factories = {name: env_factory(source, options) for name, source in sources.items()}
        self._threads = positive("threads", threads)
        self._idle: defaultdict[str | None, list[gym.Env[str, str]]] = defaultdict(list)
        weakref.finalize(self, _close_all, self._idle)

    def play(
        self,
        policy: TokenPolicy | Policy | BatchFunction,
        tasks: Iterable[int | str | Task],
        group_size: int = 1,
        *,
        system: str | None = None,
        tokenizer: Any = None,
        max_completion_tokens: int | None = None,
    ) -> list[Trajectory]:
        """Play each task `group_size` times. The members of a group are next to each other in the result.

        Args:
            policy: Called once a round, for all unfinished episodes. A `Policy` that is not a `TokenPolicy`, such
                as the oracle, answers each episode by itself.
            tasks: Seeds, task ids or `Task`s.
            group_size: Copies of each task.
            system: A system prompt.
            tokenizer: Gives token ids and loss masks for a policy that reads messages.
            max_completion_tokens: No reply starts once replies and observations add up to this many tokens.
        """
        if isinstance(tasks, int | str | Task):
            raise InputError(f"tasks is a list of seeds or task ids, such as range(8), not {tasks!r}.")
        copies = range(positive("group_size", group_size))
        chat = policy.chat if isinstance(policy, TokenPolicy) else None if tokenizer is None else ChatTokens(tokenizer)
        if positive("max_completion_tokens", max_completion_tokens) and chat is None:
            raise InputError("max_completion_tokens needs a tokenizer.")
        episodes: list[LiveEpisode] = []
        try:
            for task in map(_as_task, tasks):
                episodes.extend(LiveEpisode(self._take(task), task, system, chat) for _ in copies)
            with ThreadPoolExecutor(self._threads, "agent-envs-rollout") as pool:
                _Batch(policy, pool, chat is not None, max_completion_tokens).play(episodes)
        finally:
            for episode in episodes:
                self._idle[self._name(episode.record.task)].append(episode.env)
        return [episode.record for episode in episodes]

    def close(self) -> None:
        """Close every copy."""
        _close_all(self._idle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _name(self, task: Task) -> str | None:
        return one_of("A task's environment", task.environment, self._factories)

    def _take(self, task: Task) -> gym.Env[str, str]:
        name = self._name(task)
        return self._idle[name].pop() if self._idle[name] else self._factories[name]()


class _Batch:
    """The rounds of one call of `play`."""

    def __init__(
        self, policy: TokenPolicy | Policy | BatchFunction, pool: ThreadPoolExecutor, tokens: bool, budget: int | None
    ) -> None:
        self.policy, self.pool, self.tokens, self.budget = policy, pool, tokens, budget
        self.bound: dict[LiveEpisode, Callable[[list[Message]], Reply]] = {}

    def play(self, episodes: list[LiveEpisode]) -> None:
        self._each({episode: episode.start for episode in episodes})
        while episodes := [episode for episode in episodes if episode.running]:
            prompts = {episode: episode.next_prompt() if self.tokens else [] for episode in episodes}
            self._each({episode: episode.stop for episode in episodes if self._too_long(episode, prompts[episode])})
            prompts = {episode: prompt for episode, prompt in prompts.items() if episode.running}
            answers = zip(prompts, self._ask(prompts) if prompts else [], strict=True)
            replies = {episode: as_reply(answer) for episode, answer in answers if episode.running}
            if self.tokens:
                for episode, reply in replies.items():
                    episode.add_tokens(reply)
            self._each({episode: partial(episode.step, reply) for episode, reply in replies.items()})

    def _too_long(self, episode: LiveEpisode, prompt: list[int]) -> bool:
        over_budget = self.budget is not None and len(prompt) - len(episode.record.prompt_ids) >= self.budget
        return over_budget or (isinstance(self.policy, TokenPolicy) and len(prompt) >= self.policy.context_size)

    def _ask(self, prompts: dict[LiveEpisode, list[int]]) -> Sequence[object]:
        if isinstance(self.policy, TokenPolicy):
            answers = self.policy.complete(list(prompts.values()))
        elif isinstance(self.policy, Policy):
            return list(self.pool.map(partial(self._ask_one, self.policy), prompts))
        else:
            answer = self.policy([episode.conversation for episode in prompts])
            answers = wait_for(answer) if inspect.isawaitable(answer) else answer
        if isinstance(answers, str) or not isinstance(answers, Sequence) or len(answers) != len(prompts):
            raise InputError(f"A batch policy must return a list with a reply for each of its {len(prompts)} inputs.")
        return answers

    def _ask_one(self, policy: Policy, episode: LiveEpisode) -> Reply | None:
        with episode.masking_faults():
            if episode not in self.bound:
                self.bound[episode] = bind(policy, episode.env)
            try:
                return self.bound[episode](episode.conversation)
            except ContextOverflow:
                episode.stop()
        return None

    def _each(self, work: Mapping[LiveEpisode, Callable[[], None]]) -> None:
        """Blocking environments get threads. The others are faster without."""
        waiting = {episode: self.pool.submit(job) for episode, job in work.items() if episode.core.blocking}
        for episode, job in work.items():
            if episode not in waiting:
                job()
        for future in waiting.values():
            future.result()


def rollout(
    env: EnvSource,
    policy: TokenPolicy | Policy | BatchFunction,
    tasks: Iterable[int | str | Task],
    group_size: int = 1,
    **settings: Any,
) -> list[Trajectory]:
    """One batch on new copies of an environment. See `Rollouts.play` for the arguments."""
    with Rollouts(env) as rollouts:
        return rollouts.play(policy, tasks, group_size, **settings)


def advantages(trajectories: Sequence[Trajectory]) -> list[float]:
    """GRPO's advantages: rewards standardised among those with the same `Task`. Masked episodes get 0 and set none."""
    groups = defaultdict(list)
    for trajectory in trajectories:
        if trajectory.reward is not None:
            groups[trajectory.task].append(trajectory.reward)
    scales = {task: (fmean(rewards), pstdev(rewards)) for task, rewards in groups.items()}

    def standardised(trajectory: Trajectory) -> float:
        if trajectory.reward is None:
            return 0.0
        mean, spread = scales[trajectory.task]
        return (trajectory.reward - mean) / spread if spread > 1e-9 else 0.0

    return [standardised(trajectory) for trajectory in trajectories]


def _as_task(task: int | str | Task) -> Task:
    if isinstance(task, Task):
        return task
    return Task(task_id=task) if isinstance(task, str) else Task(seed=index(task))


def _close_all(idle: Mapping[Any, list[gym.Env[str, str]]]) -> None:
    for envs in idle.values():
        while envs:
            envs.pop().close()
