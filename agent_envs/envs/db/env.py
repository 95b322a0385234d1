"""The Gymnasium face of the database environment."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.chat import Message
from agent_envs.core.data import data_hashes
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import AgentEnvsError, InputError, NoReference, Rejected, UnplayableTask
from agent_envs.core.syntax import Block
from agent_envs.envs.db import grading, official, upstream
from agent_envs.envs.db.embedded.engine import EmbeddedEngine, tables_after
from agent_envs.envs.db.engine import (
    MAX_OBSERVATION,
    MAX_STATEMENT,
    Engine,
    NotEmulated,
    Row,
    SqlError,
    quote_name,
    shorten,
    show,
)
from agent_envs.envs.db.generate import generate_task
from agent_envs.envs.db.task import WRITES, Task

EXECUTE, COMMIT = "execute_sql", "commit_final_answer"
_STATEMENTS = 15


class Difference(NamedTuple):
    """How a table ended, against how it should have."""

    missing: list[Row]
    unexpected: list[Row]


def _engine(url: object) -> Engine:
    if url is None:
        return EmbeddedEngine()
    from agent_envs.envs.db.server import ServerEngine

    return ServerEngine(url)


class DBEnv(TextEnv[Task]):
    """Answer a question about some tables, or change them, by writing MySQL.

    `url` is a SQLAlchemy URL of a MySQL or MariaDB server to use in place of the embedded engine.
    """

    actions = (
        Action(
            EXECUTE,
            "Run one MySQL statement and see its result.",
            Block("Action", "Operation", ("sql", "mysql")),
            (Param("query", "One MySQL statement."),),
        ),
        Action(
            COMMIT,
            "End the task with your answers. After changing the data, any answer will do.",
            grading.AnswerLine("Final Answer", "Action: Answer", multiline=True),
            (Param("answers", "Every value that the question asks for, one to an item.", "array"),),
            final=True,
        ),
    )
    default_rounds = _STATEMENTS
    official_splits = ("train", "dev", "test")
    data_files = official.DOWNLOADS
    prompt_files = (upstream.PROMPT_FILE,)

    def __init__(self, *, url: Any = None, **options: Any) -> None:
        super().__init__(**options)
        self._engine = _engine(url)
        self.blocking = self.forks_by_replay = url is not None
        if self.paper:
            self.default_rounds = _STATEMENTS + 1  # Upstream reads one more reply, for the answer alone.
        self._final_rows: dict[str, list[Row] | None] = {}

    def describe(self) -> str:
        return (
            "You work on a MySQL 8 database, to answer a question or to make a change. "
            f"You have {self.max_rounds} replies, and the last must be your final answer.\n"
            "Every column is TEXT, even one that holds numbers or dates, so look at how values are written. "
            "Put backticks around names. "
            f"A result is a list of rows, cut after {MAX_OBSERVATION} characters; a change that works gives [].\n"
            "Answer with bare values: text as the table spells it, and numbers in digits, exact to two decimals. "
            'If nothing fits the question, answer "none". '
            "A change is judged by the tables that you leave, so change nothing else."
        )

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Task:
        return generate_task(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Task]:
        return official.load_split(split, self.paper)

    def load_file(self, path: Path) -> Mapping[str, Task]:
        return official.load_file(path, self.paper)

    def begin(self, task: Task) -> str:
        if task.defect:
            raise UnplayableTask(f"{self.task_id} cannot be set up: {task.defect}.")
        self._engine.load(task.tables)
        self._final_rows = {}
        self._statements = self._errors = self._not_emulated = self._solution_steps = 0
        self._solution_rows: list[Row] = []
        return task.text

    @property
    def _only_answer_left(self) -> bool:
        return self.paper and self._max_rounds is None and self.round > _STATEMENTS

    def read_paper(self, reply: str) -> Call:
        if not self._only_answer_left and (sql := upstream.statement(reply)) is not None:
            return Call(EXECUTE, {"query": sql})
        if (answers := upstream.answers(reply)) is not None:
            return Call(COMMIT, {"answers": answers})
        if self._only_answer_left:
            return Call(EXECUTE, {"query": ""})
        raise Rejected("invalid_format", "The reply has neither an operation nor a final answer.")

    def act(self, call: Call) -> Outcome:
        if call.name == COMMIT:
            return Outcome("Your answer is recorded.", done=True, score=self._grade(call.arguments["answers"]))
        if self._only_answer_left:
            return Outcome("No more statements can run.")
        return self._execute(call.arguments["query"])

    def _execute(self, sql: str) -> Outcome:
        self._statements += 1
        try:
            if len(sql) > MAX_STATEMENT:
                raise SqlError(1153, "08S01", f"The statement is longer than {MAX_STATEMENT:,} characters")
            rows = self._engine.execute(sql)
        except SqlError as error:
            self._errors += 1
            self._not_emulated += isinstance(error, NotEmulated)
            return Outcome(shorten(str(error)), failed=True)
        if (sql,) == self.task.solution[self._solution_steps : self._solution_steps + 1]:
            self._solution_steps, self._solution_rows = self._solution_steps + 1, rows
        return Outcome(show(rows))

    def _grade(self, answers: Sequence[Any] | None) -> float:
        """End the episode. `answers` is None if the agent gave none."""
        task = self.task
        if task.is_write:
            self._final_rows = {table.name: self._engine.contents(table) for table in task.tables}
        self._engine.finish()
        if not task.is_write:
            if answers is None:
                return 0.0
            if self.paper:
                return grading.paper_answers_match(answers, task.answer)
            return grading.answers_match(answers, task.answer, task.units)
        if (answers is None and not self.paper) or None in self._final_rows.values():
            return 0.0
        if task.digest:
            return grading.table_digest(self._final_rows[task.tables[0].name] or ()) == task.digest
        return all(Counter(self._final_rows[table.name]) == Counter(table.rows) for table in task.expected)

    def settle(self) -> Outcome:
        return Outcome("", score=self._grade(None))

    def differences(self) -> dict[str, Difference]:
        """After a write's episode, the rows by which each table differs from what the gold statement leaves."""
        if self.running or not self._final_rows or not self.task.solution:
            raise InputError("differences() needs a finished episode of a write that has a gold statement.")
        differences = {}
        for table in self.task.expected or tables_after(self.task.tables, self.task.solution):
            expected, actual = Counter(table.rows), Counter(self._final_rows[table.name])
            differences[table.name] = Difference([*(expected - actual).elements()], [*(actual - expected).elements()])
        return differences

    def change_requirement(self, rng: random.Random) -> str | None:
        if self.task.revise is None:
            return None
        correction, self.task = self.task.revise(self.task, rng)
        return correction

    def reference_call(self) -> Call:
        task = self.task
        if self._solution_steps < len(task.solution):
            return Call(EXECUTE, {"query": task.solution[self._solution_steps]})
        if task.is_write and not task.solution:
            raise NoReference(f"{self.task_id} has a hash but no gold statement.")
        if task.is_write:
            return Call(COMMIT, {"answers": ["done"]})
        answers = [str(row[0]) for row in self._solution_rows] if task.solution else list(task.answer)
        return Call(COMMIT, {"answers": answers})

    def random_call(self, rng: random.Random) -> Call:
        table = rng.choice(self.task.tables)
        name, column, number = quote_name(table.name), quote_name(rng.choice(table.columns)), rng.randrange(30)
        if rng.random() < 0.25:
            return Call(COMMIT, {"answers": [str(number)]})
        statements = (
            f"SELECT {column} FROM {name} LIMIT {number}",
            f"SELECT COUNT(*) FROM {name} WHERE {column} > {number}",
            f"UPDATE {name} SET {column} = '{number}' LIMIT 1",
            f"INSERT INTO {name} ({column}) VALUES ('{number}')",
        )
        return Call(EXECUTE, {"query": rng.choice(statements)})

    def metrics(self) -> Mapping[str, float]:
        counts = {"statements": self._statements, "sql_errors": self._errors, "not_emulated": self._not_emulated}
        category = self.task.category
        return counts | {f"{name}_accuracy": self.score for name in (category, self.stratum({"category": category}))}

    def tags(self) -> Mapping[str, str]:
        return {"category": self.task.category} | ({"family": self.task.family} if self.task.family else {})

    @classmethod
    def stratum(cls, tags: Mapping[str, str]) -> str:
        return category if (category := tags.get("category", "")) in WRITES else "SELECT"

    def provenance(self) -> dict[str, str]:
        is_official = self.tasks_path is None and not self.generated
        files = data_hashes([official.FILES[self.split, self.paper]]) if is_official else super().provenance()
        return files | {"engine": self._engine.describe(), "comparator": self.rules}

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return upstream.messages(self.task_text, messages)

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        try:
            engine = _engine(options.get("url"))
            try:
                engine.load(())
                return [Check("SQL engine", True, engine.describe())]
            finally:
                engine.close()
        except AgentEnvsError as error:
            return [Check("SQL engine", False, str(error))]

    def close(self) -> None:
        self._engine.close()
