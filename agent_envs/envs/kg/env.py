"""`agentbench/KG-v0`: answer a question by building a query over a knowledge graph."""

import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_envs.core.actions import Call
from agent_envs.core.chat import Message
from agent_envs.core.data import data_hashes
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import AgentEnvsError, InputError, NoReference, Rejected, SetupError
from agent_envs.envs.kg import fb15k, official, paper, players, replies, upstream
from agent_envs.envs.kg.generate import generate_task
from agent_envs.envs.kg.program import starts
from agent_envs.envs.kg.task import Task, World, grade
from agent_envs.envs.kg.tools import ANSWER, FINAL_ANSWER, TOOLS, Toolbox

if TYPE_CHECKING:
    from agent_envs.envs.kg.endpoint import Endpoint

DEFAULT_TIMEOUT = 60.0

_RULES = """\
Answer a question from a knowledge graph by building a query, one tool call at a time.

Start from the listed entities. A tool that makes a variable numbers it #0, #1 and so on. A variable is a set of \
entities: you see its type, never its members. The entities that you started from are normally left out of it. \
Relations are followed forwards only. Some lead to a compound node, such as one performance or one term of office, \
and a second relation leads on from there.

{demands} Finish by giving the variable that holds the answer; it is scored by its overlap (F1) with the right one. \
You have {rounds} replies, that one included."""
_ADVICE = "Use get_relations and get_attributes to learn the exact names."
_PAPER_DEMANDS = (
    "Call get_relations on an argument before get_neighbors, and get_attributes before argmax or argmin. "
    "The two variables of an intersection must have the same type."
)
_NEEDS_ENDPOINT = (
    "{what} a SPARQL server that holds Freebase, and there is no default one. Pass its address as "
    'endpoint="http://localhost:8890/sparql" (on the command line: --set KG.endpoint=http://localhost:8890/sparql). '
    'docs/environments/kg.md shows how to set one up. split="fb15k" needs no server.'
)
_NO_ANSWER = {"f1": 0.0, "exact_match": 0.0, "executability": 0.0}


class KGEnv(TextEnv[Task]):
    """AgentBench's knowledge graph environment. The score is the F1 of the answer set.

    Args:
        endpoint: A SPARQL service. The splits train, dev and test need one that holds Freebase.
        timeout: Seconds that the endpoint may take for one query.
    """

    actions = (*TOOLS, ANSWER)
    default_rounds = 15
    official_splits = ("fb15k", *official.SPLIT_FILES)
    paper_patience = None
    shared_by_forks = ("world", "_endpoint", "_split_world")
    data_files = (*official.SPLIT_FILES.values(), *fb15k.FILES)
    prompt_files = (upstream.PROMPT_FILE,)

    def __init__(self, *, endpoint: str | None = None, timeout: float = DEFAULT_TIMEOUT, **options: Any) -> None:
        super().__init__(**options)
        if endpoint is not None and self.generated:
            raise InputError("Generated tasks bring their own graph. endpoint= needs a split such as test, or tasks=.")
        if endpoint is None and not self.generated and self.split != "fb15k":
            what = "Your own tasks need" if self.tasks_path else f"The KG split {self.split!r} needs"
            raise SetupError(_NEEDS_ENDPOINT.format(what=what))
        self._endpoint = None if endpoint is None else _connect(endpoint, timeout)
        self.blocking = endpoint is not None

    def describe(self) -> str:
        return _RULES.format(demands=_PAPER_DEMANDS if self.paper else _ADVICE, rounds=self.max_rounds)

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Task:
        return generate_task(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Task]:
        return fb15k.index().tasks if split == "fb15k" else official.official_tasks(split, self.paper)

    def load_file(self, path: Path) -> Mapping[str, Task]:
        return official.read_tasks(path, path.stem, self.paper)

    @cached_property
    def _split_world(self) -> World:
        if self._endpoint is None:
            return fb15k.index().world
        on_fb15k = self.split == "fb15k"
        return World(
            self._endpoint, fb15k.index().world.ontology if on_fb15k else official.freebase_ontology(self.paper)
        )

    def begin(self, task: Task) -> str:
        if self._endpoint is not None:
            needed = [entity.id for entity in starts(task.solution)] if task.solution else task.entities.values()
            self._endpoint.check(needed)
        self.world = task.world or self._split_world
        self.toolbox = Toolbox(self.world, task.entities, self.paper, task.staying)
        self._grades = _NO_ANSWER
        return f"Question: {task.question}\nEntities: [{', '.join(task.entities)}]"

    def read(self, reply: str) -> Call:
        return super().read(reply if self.paper else replies.tidied(reply))

    def read_paper(self, reply: str) -> Call:
        return paper.read_reply(reply, self.toolbox.prepare)

    def act(self, call: Call) -> Outcome:
        if call.name != FINAL_ANSWER:
            return Outcome(self.toolbox.prepare(call)())
        program = self.toolbox.variable(replies.answer_variable(call.arguments["variable"]))
        self._grades = grade(self.task, self.world.graph, program)
        return Outcome("Your answer is recorded.", done=True, score=self._grades["f1"])

    def reference_call(self) -> Call:
        if self.task.solution is None:
            raise NoReference(f'{self.task_id} has no "actions".')
        call = players.next_call(self.toolbox, self.task.solution)
        if call.name != FINAL_ANSWER:
            try:
                self.toolbox.prepare(call)
            except Rejected as rejection:
                raise NoReference(f"The solution of {self.task_id} is refused: {rejection.reason}") from None
        return call

    def random_call(self, rng: random.Random) -> Call:
        return players.random_call(self.toolbox, rng)

    def metrics(self) -> Mapping[str, float]:
        return self._grades

    def tags(self) -> Mapping[str, str]:
        return {"family": self.task.family, "source": self.task.source}

    def provenance(self) -> dict[str, str]:
        found = super().provenance() | {"graph": "embedded" if self._endpoint is None else self._endpoint.address}
        if self.split == "fb15k":
            return found | data_hashes(fb15k.sources())
        if self.generated:
            return found
        tasks = [] if self.tasks_path else [official.SPLIT_FILES[self.split]]
        return found | data_hashes([*tasks, official.ROLES, official.VOCABULARY])

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return upstream.upstream_messages(self.task_text, messages)

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        if options.get("endpoint") is None:
            return []
        try:
            with cls(**{"split": "test", **options}) as env:
                env.reset(seed=0)
        except AgentEnvsError as error:
            return [Check("SPARQL endpoint", False, str(error))]
        return [Check("SPARQL endpoint", True, "it answers, and knows the entities of a sample task")]


def _connect(url: str, timeout: float) -> "Endpoint":
    from agent_envs.envs.kg.endpoint import Endpoint  # The HTTP client is slow to import.

    return Endpoint(url, timeout)
