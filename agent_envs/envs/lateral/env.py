"""The Gymnasium face of the lateral thinking puzzles: the agent asks, and a policy or a set of rules hosts."""

import os
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.chat import ChatFunction, Message, policy_name
from agent_envs.core.data import data_hashes
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import AgentEnvsError, InputError, SetupError
from agent_envs.core.options import one_of, positive
from agent_envs.core.secrets import redact
from agent_envs.envs.lateral import official, turtlebench, upstream
from agent_envs.envs.lateral.game import Game, Host, PaperGame
from agent_envs.envs.lateral.judging import ModelHost, consult
from agent_envs.envs.lateral.mysteries import host as rule_based
from agent_envs.envs.lateral.mysteries.generate import generate
from agent_envs.envs.lateral.mysteries.vocabulary import topics
from agent_envs.envs.lateral.paper import PaperHost
from agent_envs.envs.lateral.puzzle import Puzzle
from agent_envs.envs.lateral.replies import QuestionSyntax
from agent_envs.envs.lateral.wording import WORDINGS

_ASK = "ask"
#: An empty reply under the paper's rules, which ends the episode.
_SILENCE = Call("silence", {})


class LateralThinkingEnv(TextEnv[Puzzle]):
    """Lateral thinking puzzles: find the truth behind a strange story by asking a host yes-or-no questions.

    The score is game progress, the share of the truth's key points that the questions establish.

    Args:
        host: The policy that answers and credits key points. Only generated mysteries can do without one.
        language: `"en"` or `"zh"`: the official workbook, and the language that player and host are addressed in.
        guesses: For `agent-envs doctor`, a file of labelled guesses to score the host on in place of TurtleBench.
        max_guesses: For `agent-envs doctor`, how many guesses to sample. By default it uses all.
    """

    actions = (
        Action(_ASK, "Ask the host one yes-or-no question.", QuestionSyntax(), (Param("question", "The question."),)),
    )
    default_rounds = 25
    paper_patience = None
    official_splits = tuple(official.ID_PREFIXES)
    policy_options = ("host",)
    shared_by_forks = ("host", "wording", "_mystery")
    data_files = (*official.WORKBOOKS.values(), turtlebench.STORIES, turtlebench.CASES)
    prompt_files = (upstream.TASK_FILE,)

    game: Game

    def __init__(
        self,
        *,
        host: ChatFunction | None = None,
        language: str = "en",
        guesses: str | os.PathLike[str] | None = None,
        max_guesses: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.language = one_of("language", language, WORDINGS)
        positive("max_guesses", max_guesses)
        if guesses is not None and not Path(guesses).expanduser().is_file():
            raise InputError(f"guesses: {guesses} is not a file.")
        if self.generated and language != "en":
            raise InputError(
                'Generated mysteries are in English. Use language="zh" with split="dev", "test" or tasks=.'
            )
        if host is None and not self.generated:
            raise SetupError(
                "These puzzles need a model as their host. Pass host=POLICY, or on the command line "
                "--set host=openai:MODEL. `agent-envs doctor --host openai:MODEL` tells whether it is fit to judge."
            )
        if host is not None and not callable(host):
            raise InputError(
                f"host must be a policy, not {host!r}: a callable from chat messages to text, "
                "or on the command line a name such as openai:MODEL."
            )
        self.host = host
        self.blocking = host is not None
        self.wording = WORDINGS[language]

    def describe(self) -> str:
        rules = self.wording.rules.format(rounds=self.max_rounds)
        return f"{rules}\n\n{rule_based.RULES}" if self.host is None else rules

    @property
    def format_help(self) -> str:
        return self.wording.first_line_only if self.paper and self.protocol == "text" else super().format_help

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Puzzle:
        return generate(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Puzzle]:
        return official.load(official.WORKBOOKS[self.language, split].fetch(), official.ID_PREFIXES[split], self.paper)

    def load_file(self, path: Path) -> Mapping[str, Puzzle]:
        return official.load(path, path.stem, self.paper)

    def begin(self, task: Puzzle) -> str:
        self._mystery = task.mystery  # Named here so that forks share it.
        story = self.wording.story.format(story=task.story)
        host: Host
        if task.mystery and self.host is None:
            host = rule_based.RuleHost(task.mystery)
            story += f"\n\n{rule_based.guide(task.mystery)}"
        elif self.paper:
            host = PaperHost(task, self.language, self._consult)
        else:
            host = ModelHost(task, self.wording, self._consult)
        self.game = (PaperGame if self.paper else Game)(task, host, self.language, self.max_rounds)
        return story

    def _consult(self, messages: list[Message]) -> str:
        assert self.host is not None
        return consult(self.host, messages)

    def read_paper(self, reply: str) -> Call:
        return Call(_ASK, {"question": reply.partition("\n")[0]}) if reply else _SILENCE

    def act(self, call: Call) -> Outcome:
        if call == _SILENCE:
            return Outcome("", done=True)
        return self.game.ask(call.arguments["question"].strip(), self.round)

    def reference_call(self) -> Call:
        host, unfound = self.game.host, self.game.unfound
        if not unfound:
            return Call(_ASK, {"question": "Was it raining?"})  # The paper's rules play on after the solution.
        if isinstance(host, rule_based.RuleHost):
            return Call(_ASK, {"question": host.next_question(unfound[0])})
        # The round keeps the question new, should the host not credit a key point at once.
        key_point = self.task.key_points[unfound[self.round % len(unfound)]]
        return Call(_ASK, {"question": f"Guess {self.round + 1}: {key_point}"})

    def random_call(self, rng: random.Random) -> Call:
        if mystery := self.task.mystery:
            role = rng.choice(mystery.plot.roles)
            question = mystery.question(role, rng.choice((*role.topic.answers, *role.topic.categories)))
        else:
            question = f"Does the story involve {rng.choice(rng.choice(list(topics().values())).answers).name}?"
        return Call(_ASK, {"question": question})

    def metrics(self) -> Mapping[str, float]:
        return self.game.metrics()

    def tags(self) -> Mapping[str, str]:
        tags = {"host": self._host_name, "language": self.language}
        return tags | {"family": self.task.mystery.plot.name} if self.task.mystery else tags

    @property
    def _host_name(self) -> str:
        return rule_based.NAME if self.host is None else policy_name(self.host)

    def provenance(self) -> dict[str, str]:
        is_official = not (self.generated or self.tasks_path)
        data = data_hashes([official.WORKBOOKS[self.language, self.split]]) if is_official else super().provenance()
        return data | {"host": self._host_name}

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return upstream.upstream_chat(self.task.story, self.wording, messages)

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        if not callable(host := options.get("host")):
            return []
        try:
            limit = positive("max_guesses", options.get("max_guesses"))
            own = options.get("guesses")
            guesses = turtlebench.read_guesses(Path(own).expanduser()) if own else turtlebench.published_guesses()
            return turtlebench.score_host(host, guesses, limit)
        except AgentEnvsError as error:
            return [Check("host", False, redact(str(error)))]
