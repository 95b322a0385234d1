"""Speed of agentbench/DB-v0, and with --url its agreement with a real MySQL and that server's speed.

python -m benchmarks.db [--url mysql+pymysql://root@127.0.0.1:3306] [--split test] [--statements 1000]
"""

import argparse
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import gymnasium as gym

import agent_envs  # noqa: F401
from agent_envs.envs.db.embedded import shapes
from agent_envs.envs.db.embedded.engine import EmbeddedEngine
from agent_envs.envs.db.engine import Table, quote_name, quote_text
from benchmarks import db_statements
from benchmarks.timing import Stopwatch, duration, first_observation, fresh_seeds, show

Statements = Callable[[Table, random.Random], list[str]]

ID = "agentbench/DB-v0"
WRITTEN = Path(__file__).with_name("db_official.sql")


def everyday(table: Table, rng: random.Random) -> list[str]:
    """A look, a filtered query and a change."""
    name, (first, second) = quote_name(table.name), rng.sample(range(len(table.columns)), 2)
    column, other = quote_name(table.columns[first]), quote_name(table.columns[second])
    match = f"{column} = {quote_text(rng.choice(table.rows)[first] or '')}"
    return [
        f"SELECT * FROM {name} LIMIT {rng.randint(3, 10)}",
        f"SELECT {other}, COUNT(*) FROM {name} WHERE {match} OR {other} > {rng.randrange(10**6)} GROUP BY {other}",
        f"UPDATE {name} SET {other} = '{rng.randrange(10**9)}' WHERE {match}",
    ]


def demanding(table: Table, rng: random.Random) -> list[str]:
    """Three of the agreement check's statements: windows, CTEs, regular expressions, dates."""
    return [db_statements.draw(table, rng) for _ in range(3)]


def time_episodes(statements: Statements, episodes: int, *, new_shapes: bool = False, **options: object) -> float:
    """The median time of a reset, three statements and an answer. With `new_shapes`, no parse is reused."""
    episode_times = Stopwatch()
    with gym.make(ID, **options) as env:
        for _, seed in zip(range(episodes), fresh_seeds(), strict=False):
            if new_shapes:
                shapes.SHAPES.clear()
            parts = Stopwatch()
            parts.time(env.reset, seed=seed)
            for sql in statements(env.unwrapped.task.tables[0], random.Random(seed)):
                parts.time(env.step, f"Action: Operation\n```sql\n{sql}\n```")
            parts.time(env.step, 'Action: Answer\nFinal Answer: ["1"]')
            episode_times.samples.append(sum(parts.samples))
    return episode_times.median


def drawn(split: str, count: int) -> Iterator[tuple[Table, str]]:
    with gym.make(ID, split=split) as env:
        for _, seed in zip(range(count), fresh_seeds(), strict=False):
            env.reset(seed=seed)
            table = env.unwrapped.task.tables[0]
            yield table, db_statements.draw(table, random.Random(seed))


def written() -> Iterator[tuple[Table, str]]:
    with gym.make(ID, split="test") as env:
        for line in WRITTEN.read_text(encoding="utf-8").splitlines()[1:]:
            if line.startswith("-- "):
                env.reset(options={"task_id": line[3:]})
            else:
                table = env.unwrapped.task.tables[0]
                yield table, line.replace("{t}", quote_name(table.name))


def agreement(url: str, label: str, cases: Iterable[tuple[Table, str]]) -> None:
    from agent_envs.envs.db.server import ServerEngine

    ours, real = EmbeddedEngine(), ServerEngine(url)
    verdicts = [
        db_statements.agree(sql, *(db_statements.outcome(engine, table, sql) for engine in (ours, real)))
        for table, sql in cases
    ]
    agreed, count = sum(verdicts), len(verdicts)
    show(f"agreement on {label} statements", f"{agreed / count:.1%}", f"{agreed} of {count}, {real.describe()}")
    real.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="a MySQL server to compare with")
    parser.add_argument("--split", default="generated", help="whose tables to use")
    parser.add_argument("--statements", type=int, default=200, help="how many to check for agreement")
    arguments = parser.parse_args()
    show("gym.make to the first observation", duration(first_observation(ID)))
    for statements in (everyday, demanding):
        embedded = time_episodes(statements, 1000, split=arguments.split)
        show(f"episode of three {statements.__name__} statements, embedded", duration(embedded))
        unshared = time_episodes(statements, 1000, new_shapes=True, split=arguments.split)
        show("the same, if no statement's shape was seen before", duration(unshared))
        if arguments.url:
            server = time_episodes(statements, 50, split=arguments.split, url=arguments.url)
            show("the same on the server", duration(server), f"{server / embedded:.0f} times as long")
    if arguments.url:
        agreement(arguments.url, "drawn", drawn(arguments.split, arguments.statements))
        if arguments.split == "test":
            agreement(arguments.url, "written", written())


if __name__ == "__main__":
    main()
