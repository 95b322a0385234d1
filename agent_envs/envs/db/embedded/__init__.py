"""MySQL 8 on in-memory SQLite: sqlglot parses, `compiler` translates, and `functions` supply MySQL's semantics."""
