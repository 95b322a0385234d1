"""Translates MySQL's syntax trees to SQLite's SQL, resolving names and types as MySQL does."""

# Each of these registers its part of the translation.
from agent_envs.envs.db.embedded.compiler import calls, casts, operators, subqueries, windows  # noqa: F401
