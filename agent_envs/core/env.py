"""The base class of every environment: it owns seeding, rounds, protocols, rewards and `info`."""

import copy
import os
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Self, final

import gymnasium as gym

from agent_envs.core.actions import Action, Call
from agent_envs.core.chat import Message
from agent_envs.core.data import DataFile, file_hash
from agent_envs.core.errors import AgentEnvsError, BackendError, InputError, NoReference, Rejected
from agent_envs.core.forking import Event, copy_sharing, replay
from agent_envs.core.grammar import TextGrammar
from agent_envs.core.options import one_of, option_names, positive
from agent_envs.core.space import TextSpace
from agent_envs.core.splits import TaskSource, TaskT
from agent_envs.core.syntax import Command
from agent_envs.core.text import MAX_REPLY_LENGTH, well_formed
from agent_envs.core.toolcalls import ToolGrammar

Info = dict[str, Any]
Step = tuple[str, float, bool, bool, Info]

GIVE_UP = "give_up"
DEFAULT_PATIENCE = 3

_SHARED_BY_FORKS = frozenset(
    {"spec", "task", "task_ids", "tasks_path", "grammar", "tool_grammar", "_listed_tasks", "_options"}
    | {"action_space", "observation_space"}
)


class Outcome(NamedTuple):
    """What an action did.

    `score` is the episode's whole score so far (None keeps it). `success` defaults to a score of 1. `failed` marks an
    attempt that went wrong in the world through the agent's own doing, such as a command that exits with an error.
    """

    text: str
    done: bool = False
    score: float | None = None
    success: bool | None = None
    failed: bool = False


class Turn(NamedTuple):
    """One round, for behavioural signals. `action` is empty when the reply named no valid call."""

    action: str
    rejected: str
    failed: bool
    final: bool


class Check(NamedTuple):
    """One line of `agent-envs doctor`."""

    name: str
    ok: bool
    detail: str


@lru_cache(maxsize=256)
def _grammars(actions: tuple[Action, ...]) -> tuple[TextGrammar, ToolGrammar]:
    return TextGrammar(actions), ToolGrammar(actions)


class TextEnv(TaskSource[TaskT], gym.Env[str, str]):
    """An environment with text observations, text actions and a round limit.

    A subclass declares `actions` and `default_rounds`, and writes `describe`, `generate`, `begin`, `act`,
    `reference_call` and `random_call`. Everything else has a default. Its constructor takes its own options as
    keywords and passes `**options` up.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 1}

    actions: Sequence[Action] = ()
    #: The label under which `give_up` is written in the text protocol.
    label: ClassVar[str] = "Action"
    default_rounds: int
    #: Rejected replies in a row that end an episode under the paper's rules; None if upstream never stops for them.
    paper_patience: ClassVar[int | None] = 1
    #: Whether `reset` or `step` waits for a process, server or model, and so deserves a thread.
    blocking: bool = False
    #: Whether state lives in a backend, so that a fork must repeat the episode.
    forks_by_replay: bool = False
    #: Attributes that forks share and do not copy: read-only data and policies.
    shared_by_forks: ClassVar[tuple[str, ...]] = ()
    #: Options that take a policy, which the command line builds from a name such as `openai:MODEL`.
    policy_options: ClassVar[tuple[str, ...]] = ()
    #: Every file that `agent-envs data` lists and fetches for this environment.
    data_files: ClassVar[Sequence[DataFile]] = ()
    #: The files that `upstream_messages` reads.
    prompt_files: ClassVar[Sequence[DataFile]] = ()

    task: TaskT
    _options: dict[str, Any]

    def __new__(cls, *args: Any, **options: Any) -> Self:
        env = super().__new__(cls)
        env._options = options
        return env

    def __init__(
        self,
        *,
        split: str | None = None,
        tasks: str | os.PathLike[str] | None = None,
        level: int | None = None,
        rules: str = "corrected",
        protocol: str = "text",
        max_rounds: int | None = None,
        patience: int | None = None,
        instructions: str | None = None,
        only_actions: Sequence[str] | None = None,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        if unknown:
            known = ", ".join(sorted(option_names(type(self))))
            raise TypeError(f"{type(self).__name__} has no option {', '.join(unknown)}. Its options are: {known}")
        TaskSource.__init__(self, split, tasks, level)
        self.rules = one_of("rules", rules, ("corrected", "paper"))
        self.paper = rules == "paper"
        self.protocol = one_of("protocol", protocol, ("text", "tools"))
        self.render_mode = one_of("render_mode", render_mode, (None, *self.metadata["render_modes"]))
        self.patience = positive("patience", patience) or (self.paper_patience if self.paper else DEFAULT_PATIENCE)
        self._max_rounds = positive("max_rounds", max_rounds)
        if not isinstance(instructions, str | None):
            raise InputError(f"instructions must be text, not {instructions!r}.")
        self._instructions = instructions
        self.grammar, self.tool_grammar = _grammars(self._offered_actions(only_actions))
        self.observation_space = TextSpace()
        self.action_space = TextSpace()
        self.task_id = ""
        self.task_level: int | None = None
        self.running = False
        self.round = 0
        self.score = 0.0
        self.success = False
        self.events: list[Event] = []
        self.turns: list[Turn] = []
        #: The parts of the last observation, one for each call that ran.
        self.call_observations: list[str] = []

    def _offered_actions(self, names: Sequence[str] | None) -> tuple[Action, ...]:
        offered = {action.name: action for action in self.actions}
        if not self.paper:
            description = "Stop, saying honestly that the task is not done."
            offered.setdefault(GIVE_UP, Action(GIVE_UP, description, Command(self.label, GIVE_UP), final=True))
        if names is None:
            return tuple(offered.values())
        if isinstance(names, str) or not names:
            raise InputError(f"only_actions must be a list of action names, such as {list(offered)}.")
        return tuple(offered[one_of("An item of only_actions", name, offered)] for name in dict.fromkeys(names))

    # What a subclass writes

    def describe(self) -> str:
        """The rules, without the reply format. It must also work before the first `reset`."""
        raise NotImplementedError

    def begin(self, task: TaskT) -> str:
        """Set up a new episode, discarding the last, and return the task as the agent reads it."""
        raise NotImplementedError

    def act(self, call: Call) -> Outcome:
        """Carry out a call. Raise `Rejected` if it is illegal; an attempt that fails is an ordinary outcome."""
        raise NotImplementedError

    def reference_call(self) -> Call:
        """The next call of a reference solution. It must not change the episode."""
        raise NoReference(f"{type(self).__name__} has no reference solution.")

    def random_call(self, rng: random.Random) -> Call:
        """A well-formed call, drawn without looking at the answer."""
        raise NotImplementedError

    # What a subclass may write

    def read_paper(self, reply: str) -> Call:
        """Parse a text reply as upstream does."""
        return self.grammar.read(reply)

    def refuse(self, rejection: Rejected) -> Outcome:
        """The outcome of a rejected reply. Its text must be enough to recover from."""
        hint = "" if rejection.fatal else f"\n\n{self.format_help}"
        return Outcome(f"Rejected: {rejection.reason}{hint}", done=rejection.fatal)

    def settle(self) -> Outcome:
        """Grade an episode that is cut short: by the round limit, rejected replies, a token budget or `give_up`."""
        return Outcome("")

    def change_requirement(self, rng: random.Random) -> str | None:
        """Change the goal as a user's correction would, and return that user's words; None if this task cannot."""
        return None

    def available_actions(self) -> tuple[str, ...] | None:
        """The legal actions, where they can be listed."""
        return None

    def extra_info(self) -> Info:
        """More `info` keys for every step, each of one fixed type."""
        return {}

    def metrics(self) -> Mapping[str, float]:
        """Measures of a finished episode. Reports average each over the episodes that have it."""
        return {}

    def tags(self) -> Mapping[str, str]:
        """Groups that a finished episode belongs to. Intervals resample by `cluster` if it is present."""
        return {}

    def provenance(self) -> dict[str, str]:
        """What results depend on besides the options: hashes of data files, and names of engines or judges."""
        return {} if self.tasks_path is None else {self.tasks_path.name: file_hash(self.tasks_path)}

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        """What upstream would send to the model, given this episode's chat so far (user and assistant in turn)."""
        raise InputError(f"{type(self).__name__} has no upstream prompts.")

    @classmethod
    def stratum(cls, tags: Mapping[str, str]) -> str | None:
        """The score is the mean of the strata's mean scores. None leaves an episode out of it."""
        return ""

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        """Checks of this machine for `agent-envs doctor`, given the options that the user passed to it."""
        return []

    # The public interface

    @final
    @classmethod
    def aggregate(cls, episodes: Iterable[Mapping[str, Any]]) -> float:
        """The environment's score, from the last `info` of each episode, by `stratum`. NaN if none counts."""
        strata = defaultdict(list)
        for info in episodes:
            if (stratum := cls.stratum(info.get("tags", {}))) is not None:
                strata[stratum].append(info["score"])
        return fmean(map(fmean, strata.values())) if strata else float("nan")

    @property
    def max_rounds(self) -> int:
        return self._max_rounds or self.default_rounds

    @property
    def format_help(self) -> str:
        """How to write a reply."""
        return self.grammar.help if self.protocol == "text" else self.tool_grammar.help

    @property
    def instructions(self) -> str:
        """The start of the first observation."""
        return f"{self.describe()}\n\n{self.format_help}" if self._instructions is None else self._instructions

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The actions as OpenAI-style tool schemas."""
        return [action.schema for action in self.grammar.actions.values()]

    @cached_property
    def rng(self) -> random.Random:
        """The episode's randomness. It depends on the task id alone, so an id replays the same episode."""
        return random.Random(f"episode {self.task_id}")

    @cached_property
    def _reply_rng(self) -> random.Random:
        return random.Random(self._reply_seed)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        gym.Env.reset(self, seed=seed)
        options = options or {}
        for name in options:
            one_of("An option of reset", name, ("task_id", "level"))
        self.running = False
        task_id = options.get("task_id")
        task_id = self.draw_task_id(self.np_random, options.get("level")) if task_id is None else str(task_id)
        self._reply_seed = self.np_random.bit_generator.random_raw()
        vars(self).pop("rng", None)
        vars(self).pop("_reply_rng", None)
        self.round, self.score, self.success = 0, 0.0, False
        self.events, self.turns, self.call_observations = [], [], []
        try:
            self.task, self.task_level = self.find_task(task_id)
            self.task_id = task_id
            #: The first observation without the instructions.
            self.task_text = self.begin(self.task)
        except AgentEnvsError:
            raise
        except Exception as error:
            raise BackendError(f"{type(self).__name__} failed to start {task_id}: {error!r}") from error
        self.running = True
        instructions = self.instructions
        observation = f"{instructions}\n\n{self.task_text}" if instructions else self.task_text
        self.events.append(Event("reset", task_id, observation))
        return observation, self._info("")

    def step(self, action: str) -> Step:
        self._require_episode()
        if not isinstance(action, str):
            raise TypeError(f"An action is a str, not {type(action).__name__}.")
        score_before = self.score
        self.call_observations = []
        try:
            rejected, done = self._play(action)
            out_of_rounds = not done and self.round >= self.max_rounds
            if out_of_rounds or (done and rejected):
                self._apply_settlement()
            self.running = not (done or out_of_rounds)
            info = self._info(rejected)
        except Exception as error:
            self.running = False
            if isinstance(error, AgentEnvsError):
                raise
            raise BackendError(f"{type(self).__name__} failed in {self.task_id}: {error!r}") from error
        observation = "\n\n".join(self.call_observations)
        self.events.append(Event("step", action, observation))
        truncated = out_of_rounds and not rejected
        return observation, self.score - score_before, not self.running and not truncated, truncated, info

    def stop(self) -> tuple[float, Info]:
        """End the episode now with the score earned so far. Returns the last reward and `info`."""
        self._require_episode()
        score_before = self.score
        self.running = False
        self._apply(self.settle())
        self.events.append(Event("stop", "", ""))
        return self.score - score_before, self._info("")

    def amend(self) -> str | None:
        """Change the requirement in mid-episode. Returns the correction to show, or None if the task allows none."""
        self._require_episode()
        correction = self.change_requirement(random.Random(f"amend {self.task_id} {self.round}"))
        if correction is not None:
            self.events.append(Event("amend", "", correction))
        return correction

    def read(self, reply: str) -> Call:
        """The call in a text-protocol reply, without acting on it. Raises `Rejected`."""
        if not self.paper:
            return self.grammar.read(reply)
        call = self.read_paper(reply)
        if call.name not in self.grammar.actions and any(action.name == call.name for action in self.actions):
            raise Rejected("invalid_action", f"The action {call.name} is not offered.")
        return call

    def write(self, call: Call) -> str:
        """The reply that makes a call, in this environment's protocol."""
        return self.grammar.write(call) if self.protocol == "text" else self.tool_grammar.write(call)

    def reference_reply(self) -> str:
        """The next reply of a reference solution. Raises `NoReference` where there is none."""
        self._require_episode()
        return self.write(self.reference_call())

    def random_reply(self) -> str:
        """A well-formed reply drawn without looking at the answer."""
        self._require_episode()
        return self.write(self.random_call(self._reply_rng))

    def render(self) -> Any:
        """The transcript so far, with `render_mode="ansi"`."""
        if self.render_mode is None:
            return None
        return "\n\n".join(
            f"> {event.argument}\n\n{event.observation}" if event.method == "step" else event.observation
            for event in self.events
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if self.forks_by_replay:
            clone: Any = replay(type(self), self._options, self.events)
            memo[id(self)] = clone
            clone.__setstate__(copy.deepcopy(self._random_state()) | {"spec": self.spec})
        else:
            memo.update({id(self.events): list(self.events), id(self.turns): list(self.turns)})
            clone = copy_sharing(self, _SHARED_BY_FORKS.union(self.shared_by_forks), memo)
        return clone  # type: ignore[no-any-return]

    def __reduce__(self) -> tuple[Any, ...]:
        return replay, (type(self), self._options, self.events), self._random_state() | {"spec": self.spec}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    # The step contract

    def _random_state(self) -> dict[str, Any]:
        names = ("_np_random", "_np_random_seed", "_reply_seed", "_reply_rng")
        return {name: value for name, value in vars(self).items() if name in names}

    def _require_episode(self) -> None:
        if not self.running:
            raise gym.error.ResetNeeded("No episode is running. Call reset() first.")

    def _play(self, reply: str) -> tuple[str, bool]:
        """Run the reply's calls. Returns the kind of rejection, if any, and whether the episode ended."""
        self.round += 1
        call = None
        try:
            if len(reply) > MAX_REPLY_LENGTH:
                raise Rejected("invalid_format", f"The reply is longer than {MAX_REPLY_LENGTH:,} characters.")
            reply = well_formed(reply)
            if self.protocol == "text":
                call = self.read(reply)
                return "", self._run(call)
            for index, raw in enumerate(self.tool_grammar.split(reply)):
                if index:
                    if self.round >= self.max_rounds:
                        break
                    self.round += 1
                call = None
                call = self.tool_grammar.bind(raw)
                if self._run(call):
                    return "", True
        except Rejected as rejection:
            outcome = self.refuse(rejection)
            self._apply(outcome)
            self.call_observations.append(outcome.text)
            self.turns.append(Turn(call.name if call else "", rejection.kind, False, False))
            return rejection.kind, outcome.done
        return "", False

    def _run(self, call: Call) -> bool:
        if call.name == GIVE_UP and not self.paper:
            outcome = self.settle()
            outcome = outcome._replace(text=outcome.text or "You gave up.", done=True)
        else:
            outcome = self.act(call)
        self._apply(outcome)
        self.call_observations.append(outcome.text)
        action = self.grammar.actions.get(call.name)
        self.turns.append(Turn(call.name, "", outcome.failed, action is not None and action.final))
        return outcome.done

    def _apply(self, outcome: Outcome) -> None:
        if outcome.score is not None:
            self.score = float(outcome.score)
            self.success = self.score >= 1.0
        if outcome.success is not None:
            self.success = bool(outcome.success)

    def _apply_settlement(self) -> None:
        outcome = self.settle()
        self._apply(outcome)
        if outcome.text:
            self.call_observations[-1] += f"\n\n{outcome.text}"

    def _info(self, rejected: str) -> Info:
        info = self.extra_info()
        info.update(task_id=self.task_id, round=self.round, score=self.score, success=self.success, rejected=rejected)
        if (available := self.available_actions()) is not None:
            info["available_actions"] = available
        if not self.running:
            info["metrics"] = {name: float(value) for name, value in self.metrics().items()}
            info["tags"] = {name: str(value) for name, value in self.tags().items()}
            if self.task_level is not None:
                info["tags"].setdefault("level", str(self.task_level))
        return info
