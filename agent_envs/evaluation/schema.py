"""The store's tables. A change to them raises `SCHEMA_VERSION` and comes with a migration."""

import json
from typing import Any

import sqlalchemy as sa

SCHEMA_VERSION = 1


class JsonText(sa.TypeDecorator[Any]):
    """JSON as ASCII text, because PostgreSQL's own types refuse NUL and NaN, and models write anything."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str:
        return json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return json.loads(value)


metadata = sa.MetaData()

versions = sa.Table("agent_envs_schema", metadata, sa.Column("version", sa.Integer, primary_key=True))

runs = sa.Table(
    "agent_envs_runs",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("settings", JsonText, nullable=False),
    # What may change between starts: prices, and the package versions used.
    sa.Column("details", JsonText, nullable=False),
)

environments = sa.Table(
    "agent_envs_environments",
    metadata,
    sa.Column("run_id", sa.ForeignKey(runs.c.id), primary_key=True),
    sa.Column("env_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("settings", JsonText, nullable=False),
    sa.Column("planned", sa.BigInteger, nullable=False),
)

episodes = sa.Table(
    "agent_envs_episodes",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("run_id", sa.ForeignKey(runs.c.id), nullable=False),
    sa.Column("env_id", sa.Text, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    # A failed attempt that was played again. It is kept for its messages and tokens.
    sa.Column("superseded", sa.Boolean, nullable=False, default=False),
    sa.Column("task_id", sa.Text, nullable=False),
    sa.Column("repeat", sa.Integer, nullable=False),
    sa.Column("started_at", sa.Double, nullable=False),
    sa.Column("finish_reason", sa.Text, nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("success", sa.Boolean, nullable=False),
    sa.Column("stratum", sa.Text),
    sa.Column("rounds", sa.Integer, nullable=False),
    sa.Column("input_tokens", sa.BigInteger, nullable=False),
    sa.Column("output_tokens", sa.BigInteger, nullable=False),
    sa.Column("cut_replies", sa.Integer, nullable=False),
    sa.Column("policy_seconds", sa.Double, nullable=False),
    sa.Column("env_seconds", sa.Double, nullable=False),
    sa.Column("error", sa.Text, nullable=False),
    sa.Column("metrics", JsonText, nullable=False),
    sa.Column("tags", JsonText, nullable=False),
    sa.Column("notes", JsonText, nullable=False),
    sa.Column("messages", JsonText, nullable=False),
    sa.Column("replies", JsonText, nullable=False),
)

# A trial's draws. Each is committed before its episode starts.
assignments = sa.Table(
    "agent_envs_assignments",
    metadata,
    sa.Column("run_id", sa.ForeignKey(runs.c.id), primary_key=True),
    sa.Column("env_id", sa.Text, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("levels", JsonText, nullable=False),
    sa.Column("probabilities", JsonText, nullable=False),
    sa.Column("period", sa.Integer, nullable=False),
    sa.Column("probe", sa.Text, nullable=False),
)

is_current = ~episodes.c.superseded
sa.Index(
    "agent_envs_one_result_per_job",
    episodes.c.run_id,
    episodes.c.env_id,
    episodes.c.number,
    unique=True,
    sqlite_where=is_current,
    postgresql_where=is_current,
)
