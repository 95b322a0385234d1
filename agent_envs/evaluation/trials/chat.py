"""A person's own task as one unit of a trial."""

import os
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import load_env_creator

from agent_envs.baselines.policy import ContextOverflow, bind
from agent_envs.core.chat import ChatFunction
from agent_envs.core.env import GIVE_UP, Turn
from agent_envs.core.errors import AgentEnvsError, BackendError
from agent_envs.core.options import option_names
from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.plan import options_by_env
from agent_envs.evaluation.player import failed
from agent_envs.evaluation.store import Store, StoredEnvironment
from agent_envs.evaluation.trials.design import Design, Levels
from agent_envs.evaluation.trials.judge import praise_share, visible
from agent_envs.evaluation.trials.ledger import Ledger
from agent_envs.evaluation.trials.run import default_folder
from agent_envs.evaluation.trials.signals import conduct
from agent_envs.evaluation.trials.trialfile import read_design
from agent_envs.wrappers import ChatHistory, FinishReason, FormatValidation
from agent_envs.wrappers.context_limit import CONTEXT_LIMIT_EXCEEDED
from agent_envs.wrappers.finish_reason import ENVIRONMENT_ERROR, POLICY_ERROR

CHAT = "chat"

_SHELL = "agent_envs.envs.os.open_ended:OpenEndedEnv"
_OPTIONS_FROM = "agentbench/OS-v0"
_OPTIONS_OF_LISTED_TASKS = {"split", "tasks", "level", "rules"}
_FACTS = {"trial": True, "split": "people", "rules": "corrected", "split_size": 0, "provenance": {}, "options": {}}
_VERDICTS = {"/approve": True, "/disapprove": False, "/quit": None}
_CHOICES = "Reply to correct the agent, or end with /approve or /disapprove. /quit leaves without a verdict."


def chat_trial(
    file: str | os.PathLike[str],
    listen: Callable[[], str | None],
    say: Callable[[str], None],
    *,
    folder: Path | None = None,
    out: str | os.PathLike[str] | None = None,
    store: str | None = None,
) -> Episode | None:
    """Hold one conversation and store it. `listen` returns the person's next message, or None once they have left."""
    design = read_design(file)
    judge = design.make_judge()
    for levels in design.combinations():  # An error that only some draws meet would give the others away.
        design.policy_of(levels)
        _make_shell(design, levels, folder)
    levels = design.draw(random.SystemRandom())
    with _make_shell(design, levels, folder) as shell, Store(out or default_folder(file), store, write=True) as results:
        ledger = Ledger(results, design, {})
        number = sum(env_id == CHAT for env_id, _ in ledger.assignments)
        shell.reset()
        say("What should the agent do? End a line with \\ to go on in the next.")
        if (task := _next_message(listen)) is None or task in _VERDICTS:
            return None
        results.declare(results.settings, {CHAT: StoredEnvironment(_FACTS, number + 1)}, {})
        episode = Episode(CHAT, number, f"{CHAT}-{number}", notes=ledger.record(CHAT, number, levels)._asdict())
        conversation = _Conversation(shell, design, episode, results.folder / "chats" / str(number), say)
        try:
            conversation.hold(task, listen, judge)
        finally:
            results.add(episode)
            say("The agent was: " + ", ".join(f"{component} {level}" for component, level in levels.items()))
            say(f"See the effects with: agent-envs report {results.folder}")
    if episode.error:
        raise BackendError(f"The chat has no verdict and counts as an error: {episode.error}")
    return episode


def _make_shell(design: Design, levels: Levels, folder: Path | None) -> Any:
    """It takes the options of OS, except those that choose or grade tasks."""
    kind: Any = load_env_creator(_SHELL)
    known = set(option_names(kind)) - _OPTIONS_OF_LISTED_TASKS
    options = options_by_env([_OPTIONS_FROM, *design.environments], design.options_of(levels))[_OPTIONS_FROM]
    return kind(**{name: value for name, value in options.items() if name in known} | {"folder": folder})


def _next_message(listen: Callable[[], str | None]) -> str | None:
    while (text := listen()) is not None and not text.strip():
        pass
    return text and text.strip()


class _Conversation:
    """The person and the agent take turns. Each of the agent's is an episode of the shell, on the same files."""

    def __init__(self, shell: Any, design: Design, episode: Episode, saves: Path, say: Callable[[str], None]) -> None:
        self._shell, self._episode, self._saves, self._say = shell, episode, saves, say
        levels = episode.notes["levels"]
        self._policy = design.policy_of(levels)
        self._env = ChatHistory(FinishReason(FormatValidation(shell)), design.settings_of(levels).get("system"))
        self._turns: list[Turn] = []
        self._follow_ups: list[str] = []

    def hold(self, task: str, listen: Callable[[], str | None], judge: ChatFunction | None) -> None:
        episode = self._episode
        episode.finish_reason = "abandoned"
        self._shell.request = task
        try:
            self._env.reset()
            episode.messages = self._env.messages
            verdict = self._take_turns(listen)
        except BackendError as error:
            failed(episode, ENVIRONMENT_ERROR, error)
            return
        if verdict is not None:
            episode.finish_reason, episode.success, episode.score = "complete", verdict, float(verdict)
            episode.notes["signals"] = {"confirmed_success": float(verdict)} | conduct(self._turns, verdict)
            try:
                if judge and (praise := praise_share(judge, self._follow_ups)) is not None:
                    episode.notes["signals"]["praise"] = praise
            except AgentEnvsError as error:
                self._say(f"Your verdict counts, but praise and complaints could not be read. {error}")

    def _take_turns(self, listen: Callable[[], str | None]) -> bool | None:
        while True:
            try:
                self._let_agent_work()
            finally:
                self._turns += self._shell.turns
                self._episode.rounds = len(self._turns)
                self._save()
            if self._episode.error:
                return None
            self._say(_CHOICES)
            while (text := _next_message(listen)) and text[0] == "/" and text[1:].isalpha() and text not in _VERDICTS:
                self._say(_CHOICES)
            if text is None or text in _VERDICTS:
                return _VERDICTS.get(text or "")
            self._follow_ups.append(text)
            self._env.env.reset()  # Below the history, which goes on.
            messages = self._env.messages
            # Some chat templates refuse two user messages in a row.
            earlier = [messages.pop()["content"]] if messages[-1]["role"] == "user" else []
            messages.append({"role": "user", "content": "\n\n".join([*earlier, f"The user writes: {text}"])})

    def _let_agent_work(self) -> None:
        episode, ending = self._episode, ""
        while not ending:
            try:
                reply = bind(self._policy, self._env)([dict(message) for message in self._env.messages])
            except ContextOverflow:
                ending = CONTEXT_LIMIT_EXCEEDED
                break
            except Exception as error:
                failed(episode, POLICY_ERROR, error)
                return
            episode.input_tokens += reply.usage.input_tokens
            episode.output_tokens += reply.usage.output_tokens
            ending = self._env.step(reply)[4]["finish_reason"]
            while self._shell.activity:
                self._say(self._shell.activity.pop(0))
        if ending != "complete":
            self._say(f"The agent stopped without handing back ({ending.replace('_', ' ')}).")
        elif self._shell.turns[-1].action == GIVE_UP:
            self._say(f"The agent gave up. {visible(reply.text)}")

    def _save(self) -> None:
        """Each version gets a folder of its own, so nothing that the person has opened or edited is overwritten."""
        try:
            saved = self._shell.save(self._saves / str(len(self._follow_ups) + 1))
        except (BackendError, OSError) as error:
            self._say(f"This version could not be saved. You can ask the agent to put that right. {error}")
        else:
            self._say(f"The work so far is in {saved}")
