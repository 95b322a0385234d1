"""The embedded engine's guards, and its behaviour on statements that nobody would write."""

import copy
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_envs.envs.db.embedded import shapes
from agent_envs.envs.db.embedded.engine import EmbeddedEngine
from agent_envs.envs.db.engine import NotEmulated, SqlError, Table

TABLE = Table("t", ("a", "b"), tuple((str(number), f"row {number % 7}") for number in range(100)))
DOUBLING = "".join(f", c{n + 1} AS (SELECT x.a FROM c{n} x, c{n} y)" for n in range(40))
GREEDY = [
    "SELECT COUNT(*) FROM t a, t b, t c, t d, t e",
    "SELECT REPEAT('x', 2000000000)",
    "SELECT LPAD('x', 2000000000, 'y'), SPACE(2000000000)",
    "SELECT REPLACE(REPEAT('x', 90000), 'x', REPEAT('y', 90000))",
    "SELECT REGEXP_REPLACE(REPEAT('x', 90000), 'x', REPEAT('y', 90000))",
    "SELECT REPEAT(x.b, 15000) FROM t x, t y, t z ORDER BY y.a",
    "SELECT big FROM (SELECT REPEAT('x', 90000) big) q, t x, t y, t z ORDER BY y.a",
    f"SELECT '{'x' * 50000}' FROM t x, t y, t z ORDER BY y.a",
    f"SELECT {', '.join(['x.b'] * 900)} FROM t x, t y, t z ORDER BY y.a",
    "INSERT INTO t SELECT REPEAT('x', 100), x.b FROM t x, t y, t z",
    "WITH RECURSIVE s(v) AS (SELECT 'x' UNION ALL SELECT CONCAT(v, v) FROM s) SELECT * FROM s",
    "SELECT CONCAT(REPEAT('a', 5000), '!') REGEXP '^(a|aa)+\\\\1$'",
    "SELECT 'a' REGEXP '((a{1000}){1000}){1000}'",
    f"WITH c0 AS (SELECT a FROM t){DOUBLING} SELECT * FROM c40",
    "UPDATE t SET " + ", ".join(["a = CONCAT(a, a)"] * 40),
    "SELECT " + "NULLIF(" * 25 + "a" + ", 1)" * 25 + " FROM t",
    "SELECT " + "NULLIF(" * 11 + "a" + ", 1)" * 11 + " x FROM t ORDER BY x" + ",x" * 20000,
    "SELECT " + "NULLIF(" * 11 + "a" + ", 1)" * 11 + " IN (1" + ",'',1" * 10000 + ") FROM t",
    "SET " + ",".join(f"@v{n} = REPEAT('x', 90000)" for n in range(2000)),
    "SELECT JSON_ARRAYAGG(REPEAT('x', 90000)) FROM t x, t y",
    "SELECT * FROM (SELECT @v0 := REPEAT('x', 90000) FROM t x, t y) z",
    "SELECT 1 FROM t" + " JOIN t" * 60,
    "SELECT " + "(" * 5000 + "1" + ")" * 5000,
    "SELECT 1" + " + 1" * 5000,
]
WORDS = """SELECT FROM WHERE t a b t.a `a` * ( ) ( ) , , = < + - / 1 0 2.5 1e400 'x' '' NULL AND OR NOT IN
IS LIKE AS JOIN ON USING UNION
ALL DISTINCT CASE WHEN THEN END OVER ROWS BETWEEN INTERVAL DAY LIMIT HAVING SET VALUES INTO WITH ; . EXISTS
COUNT( SUM( MAX( CAST( SIGNED ROUND( LAG( TRIM( GROUP_CONCAT( SUBSTRING( CONVERT( CHAR(
YEAR( DEFAULT TABLE COLUMN ADD @x := LATERAL ROW( JSON_TABLE( COLUMNS JSON_OBJECT( VIEW"""


@pytest.fixture
def engine():
    engine = EmbeddedEngine()
    engine.load([TABLE])
    return engine


def test_greedy_statements_fail_within_a_memory_limit():
    script = f"""
import resource
from agent_envs.envs.db.embedded.engine import EmbeddedEngine
from agent_envs.envs.db.engine import SqlError, Table
engine = EmbeddedEngine()
engine.load([{TABLE!r}])
engine.execute("SELECT 1")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for sql in {GREEDY!r}:
    try:
        engine.execute(sql)
    except SqlError:
        continue
    raise AssertionError(sql[:80])
assert engine.execute("SELECT COUNT(*) FROM t") == [(100,)]
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""
    done = subprocess.run([sys.executable], input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) < 300 * 1024 * (1024 if sys.platform == "darwin" else 1)


def test_a_table_cannot_grow_without_end(engine):
    with pytest.raises(SqlError, match="1114"):
        for _ in range(100):
            engine.execute("INSERT INTO t SELECT a, REPEAT('x', 9000) FROM t LIMIT 100")


@pytest.mark.parametrize(
    "sql", ["SELECT COMPRESS(b) FROM t", "EXPLAIN SELECT 1", "UPDATE t SET a = (@n := @n + 1) ORDER BY b"]
)
def test_what_is_not_emulated_says_so(engine, sql):
    with pytest.raises(NotEmulated, match=r"1235 \(42000\): \[not emulated\]"):
        engine.execute(sql)


def test_a_fork_has_its_own_variables_and_views(engine):
    engine.execute("SET @n = 1")
    engine.execute("CREATE VIEW v AS SELECT MAX(a) m FROM t")
    fork = copy.deepcopy(engine)
    engine.execute("SET @n = 2")
    engine.execute("DROP VIEW v")
    assert fork.execute("SELECT @n, m FROM v") == [(1, "99")]
    engine.load([TABLE])
    assert engine.execute("SELECT @n") == [(None,)]


def test_a_known_shape_takes_its_new_names_and_values(engine):
    statements = [
        template.format(column, number)
        for template in (
            "SELECT `{}`, 1.50 FROM t WHERE a > {} ORDER BY 1 LIMIT 2",
            "SELECT '2020-01-01' + INTERVAL {1} DAY, GROUP_CONCAT(a SEPARATOR '{0}') FROM t WHERE a < 3",
            "SELECT CAST(`{}` AS DECIMAL(9, {})) FROM t LIMIT 1",
        )
        for column, number in (("a", 3), ("b", 5), ("a", 7))
    ]
    cached = [engine.execute(sql) for sql in statements]
    for sql, rows in zip(statements, cached, strict=True):
        shapes.SHAPES.clear()
        assert repr(engine.execute(sql)) == repr(rows)


@settings(max_examples=1500)
@given(
    st.sampled_from(
        ["SELECT", "SELECT a FROM t", "UPDATE t SET", "INSERT INTO t", "DELETE", "ALTER TABLE t", "SHOW", "SET", ""]
    ),
    st.lists(st.sampled_from([*WORDS.split(), "ORDER BY", "GROUP BY"]), max_size=7),
)
def test_any_statement_gives_rows_or_a_mysql_error(start, words):
    engine = EmbeddedEngine()
    engine.load([TABLE._replace(rows=TABLE.rows[:3])])
    try:
        assert isinstance(engine.execute(" ".join([start, *words])), list)
    except SqlError as error:
        assert 1000 < error.code < 7000
