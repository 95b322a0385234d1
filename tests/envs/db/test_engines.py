"""One conformance suite for both engines, the comparison between them, and what only a server has."""

import copy
import json
import random
import subprocess
import sys

import gymnasium as gym
import pytest
import sqlalchemy

import agent_envs
from agent_envs import testing
from agent_envs.envs.db.embedded.engine import EmbeddedEngine
from agent_envs.envs.db.engine import SqlError, Table, show
from agent_envs.envs.db.generate import generate_task
from agent_envs.envs.db.server import ServerEngine
from support import ROOT

ID = "agentbench/DB-v0"
TEAMS = Table(
    "Team list",
    ("Team", "Rank", "Crowd", "Played"),
    (
        ("Málaga", "1", "21,052", "May 5, 2010"),
        ("Old\xa0Town", "10", "900", "June 17, 2011"),
        ("avon", "2", "n/a", "unknown"),
        ("Avon", "2", "1,500", None),
    ),
)
SHOWN = {
    "SELECT Team FROM `Team list` WHERE Team IN ('MALAGA', \"old town\")": "[('Málaga',), ('Old\\xa0Town',)]",
    "SELECT MAX(`Rank`), MAX(`Rank` + 0), SUM(Crowd), COUNT(DISTINCT Team) FROM `Team list`": "[('2', 10.0, 922.0, 3)]",
    "SELECT 1/3, 7 DIV 2, 0.1 + 0.2, 1/0": "[(Decimal('0.3333'), 3, Decimal('0.3'), None)]",
    "SELECT AVG(CAST(REPLACE(Crowd, ',', '') AS UNSIGNED)) FROM `Team list`": "[(Decimal('5863.0000'),)]",
    "SELECT MIN(STR_TO_DATE(Played, '%M %d, %Y')) FROM `Team list`": "[(datetime.date(2010, 5, 5),)]",
    "SELECT GROUP_CONCAT(DISTINCT `Rank` ORDER BY `Rank` + 0 DESC SEPARATOR '>') FROM `Team list`": "[('10>2>1',)]",
    "WITH r AS (SELECT DENSE_RANK() OVER (ORDER BY `Rank` + 0) n FROM `Team list`) SELECT MAX(n) FROM r": "[(3,)]",
    "SELECT COUNT(*) FROM `Team list` WHERE Crowd REGEXP '^[[:digit:],]+$' AND Team LIKE '%a%'": "[(2,)]",
    "SELECT 'a :b', 'It\\'s 5%', DATABASE();": "[('a :b', \"It's 5%\", 'episode_db')]",
    "SHOW TABLES": "[('Team list',)]",
    "SHOW COLUMNS FROM `Team list` LIKE 'Team'": "[('Team', b'text', 'YES', '', None, '')]",
    "SELECT Team FROM `team list`": "1146 (42S02): Table 'episode_db.team list' doesn't exist",
    "SELECT City FROM `Team list`": "1054 (42S22): Unknown column 'City' in 'field list'",
    "SELECT (SELECT Team FROM `Team list`)": "1242 (21000): Subquery returns more than 1 row",
    "SELECT LEN(Team) FROM `Team list`": "1305 (42000): FUNCTION episode_db.LEN does not exist",
    "SELECT strftime('%Y', Played) FROM `Team list`": "1305 (42000): FUNCTION episode_db.strftime does not exist",
    "SELECT CONVERT(Team USING ascii), SOUNDEX(Team) FROM `Team list` LIMIT 1": "[('M?laga', 'M420')]",
    "SELECT CHAR(0xE28093 USING utf8mb4), 0x41 + 1, ROW(1, 2) = (1, 2), @@autocommit": "[('–', 66, 1, 1)]",
    "SELECT TIMESTAMPDIFF(MINUTE, TIME('9:00'), TIME('9:05')), SUBTIME('1:00', '2:30')": "[(5, '-01:30:00')]",
    "SELECT JSON_ARRAYAGG(JSON_OBJECT('bb', `Rank` + 0, 'c', Played)) FROM `Team list` WHERE Crowd = '1,500'": (
        """[('[{"c": null, "bb": 2.0}]',)]"""
    ),
    "SELECT n, v FROM JSON_TABLE('[7, \"x\"]', '$[*]' COLUMNS (n FOR ORDINALITY, v CHAR(9) PATH '$')) j": (
        "[(1, '7'), (2, 'x')]"
    ),
    "SELECT MAX(v), COUNT(*) FROM `Team list`, LATERAL (SELECT Team v UNION ALL SELECT Played) u": "[('unknown', 8)]",
    "SELECT k FROM (VALUES ROW(1), ROW('a')) v(k)": "[('1',), ('a',)]",
    "SELECT `Rank` FROM `Team list` WHERE `Rank` = 2 EXCEPT ALL SELECT '2'": "[('2',)]",
    "SELECT CAST('1.5' AS DOUBLE PRECISION), 'Avon' SOUNDS LIKE 'Aven', PERIOD_DIFF(201102, 201011)": "[(1.5, 1, 3)]",
    "SELECT COLLATION(Team) FROM `Team list` LIMIT 1": "[('utf8mb4_0900_ai_ci',)]",
    "SELECT schema_name FROM information_schema.schemata WHERE schema_name = DATABASE()": "[('episode_db',)]",
    "SHOW VARIABLES LIKE 'character_set_database'": "[('character_set_database', 'utf8mb4')]",
    "DESCRIBE `Team list` Crowd": "[('Crowd', b'text', 'YES', '', None, '')]",
    "SHOW COLUMNS IN `Team list` LIKE 'C%'": "[('Crowd', b'text', 'YES', '', None, '')]",
    """SELECT j->>'$.a[last]', t.j->'$.a[0]', JSON_KEYS(j) FROM (SELECT '{"a": ["x", "y"]}' j) t""": (
        """[('y', '"x"', '["a"]')]"""
    ),
    """SELECT JSON_EXTRACT('["7", 2]', '$[*]'), JSON_EXTRACT('["7"]', '$[0]') + 1, JSON_EXTRACT('1', '$.a')""": (
        """[('["7", 2]', 8.0, None)]"""
    ),
    "SELECT CONV('ff', 16, 2), 5 ^ 3, 1 << 4, CRC32('a'), DEGREES(PI())": "[('11111111', 6, 16, 3904355907, 180.0)]",
    "SELECT BIT_OR(`Rank`), BIT_AND(`Rank`) FROM `Team list`": "[(11, 0)]",
    "SELECT COUNT(*) OVER (ORDER BY MAKEDATE(2020, `Rank`) RANGE INTERVAL 1 WEEK PRECEDING) FROM `Team list`": (
        "[(1,), (3,), (3,), (1,)]"
    ),
    "SELECT IF(`Rank` = 1, 1.25, 0) FROM `Team list` LIMIT 2": "[(Decimal('1.25'),), (Decimal('0'),)]",
    "SELECT INTERVAL(7, 1, 5, 9), MAKE_SET(5, 'a', 'b', 'c'), FORMAT(1234.5, 1, 'de_DE')": "[(2, 'a,c', '1.234,5')]",
    "SELECT '2020-01-01' - INTERVAL '1:30' HOUR_MINUTE, FROM_UNIXTIME(1e6, '%e')": "[('2019-12-31 22:30:00', '12')]",
    "SELECT HOUR(CONVERT_TZ(TIMESTAMP('2020-01-01', '9:00'), '+01:00', '-02:00')), PERIOD_ADD(202011, 3)": (
        "[(6, 202102)]"
    ),
    "SELECT JSON_CONTAINS('[1, 2]', '[2]'), CONCAT(CAST('2.03' AS FLOAT)), MICROSECOND('1:2:3.5')": (
        "[(1, '2.03', 500000)]"
    ),
    "": "1065 (42000): Query was empty",
}
FAILURES = {
    "SELECT Rank FROM `Team list`": 1064,
    "SELECT * FROM 'Team list'": 1064,
    "SELECT [Team] FROM `Team list`": 1064,
    "SELECT Team, FROM `Team list`": 1064,
    "DELETE FROM `Team list`; SELECT 1": 1064,
    "ATTACH DATABASE 'file' AS other": 1064,
    "SELECT Team, COUNT(*) FROM `Team list`": 1140,
    "SELECT Team FROM `Team list` GROUP BY `Rank`": 1055,
    "UPDATE `Team list` SET `Rank` = CAST(Crowd AS UNSIGNED)": 1292,
    "DELETE FROM `Team list` WHERE `Rank` = (SELECT MAX(`Rank`) FROM `Team list`)": 1093,
    "INSERT INTO `Team list` VALUES ('a', 'b', 'c', 'd'), ('e')": 1136,
    "INSERT INTO `Team list` ('Team') VALUES ('a')": 1064,
    "SELECT DATEDIFF(day, Played, NOW()) FROM `Team list`": 1582,
    "SELECT TRY_CAST(Crowd AS SIGNED) FROM `Team list`": 1584,
    "SELECT Team FROM `Team list` WHERE MATCH(Team) AGAINST ('avon')": 1191,
    "SELECT Team FROM `Team list` LIMIT 2 ORDER BY Team": 1064,
    "SELECT Team FROM `Team list` GROUP BY Team WHERE Crowd = 2": 1064,
    "SELECT Team FROM `Team list` GROUP BY ALL": 1064,
    "SELECT TRIM(Team, 'a') FROM `Team list`": 1064,
    "SELECT GROUP_CONCAT(Team LIMIT 2) FROM `Team list`": 1064,
    "SELECT Team LIKE ANY ('a', 'b') FROM `Team list`": 1064,
    "SELECT CAST(1 AS FLOAT(10, 2))": 1064,
    "SELECT LAG(1, -1) OVER ()": 1064,
    "INSERT INTO `Team list` (Team) VALUES ('a') ON CONFLICT DO NOTHING": 1064,
    "WITH m AS (SELECT 1) INSERT INTO `Team list` (Team) SELECT * FROM m": 1064,
    "INSERT INTO `Team list` (Team) VALUES ((SELECT MAX(Team) FROM `Team list`))": 1093,
    "SELECT LAG(1) IGNORE NULLS OVER ()": 1235,
    "SELECT ROW_NUMBER() OVER (ORDER BY 1)": 3592,
    "SELECT 'a' COLLATE NOCASE": 1273,
    "SELECT 'a' COLLATE utf8_bin": 1253,
    "SELECT REGEXP_REPLACE('a', 'a', 'b', 'g')": 1583,
    "SELECT 'a' REGEXP '[z-a]'": 3697,
    "SELECT JSON_EXTRACT('[]', 'a')": 3143,
    "SELECT SUM (Crowd) FROM `Team list`": 1630,
    "SELECT COUNT (*) FROM `Team list`": 1064,
    "SELECT CAST(1 AS DECIMAL(2, 5))": 1427,
    "SET GLOBAL sql_mode = ''": 1227,
    "CREATE INDEX i ON `Team list` (Team)": 1170,
    "WITH RECURSIVE n(s) AS (SELECT 'a' UNION ALL SELECT CONCAT(s, 'a') FROM n) SELECT * FROM n": 1406,
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT MAX(i) FROM n) SELECT * FROM n": 3575,
    "WITH RECURSIVE n AS (SELECT * FROM n) SELECT * FROM n": 3573,
    "WITH n AS (SELECT 1), n AS (SELECT 2) SELECT * FROM n": 1066,
    "SELECT SUM(1) OVER (ROWS BETWEEN 1 FOLLOWING AND CURRENT ROW)": 3586,
    "SELECT SUM(1) OVER (ROWS BETWEEN CURRENT ROW AND UNBOUNDED PRECEDING)": 3585,
    "SELECT 'a' REGEXP 'a{2,1}'": 3693,
    "SELECT * FROM mysql.user": 1142,
    "CREATE DATABASE other": 1044,
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n": 3636,
}
#: In order, since each may use what the earlier ones left.
SESSION = {
    "SELECT MAX(n) FROM (SELECT @n := IF(@was = Team, @n + 1, 1) n, @was := Team FROM `Team list`, "
    "(SELECT @n := 0, @was := '') first) runs": "[(2.0,)]",
    "SET @i = 0, @low := (SELECT MIN(Crowd) FROM `Team list`)": "[]",
    "SELECT @i := @i + 1, Crowd FROM `Team list` ORDER BY Crowd LIMIT 2": "[(1, '1,500'), (2, '21,052')]",
    "SELECT @i := @I + 1 AS n FROM `Team list` ORDER BY n DESC LIMIT 1": "[(6,)]",
    "SELECT MAX(`Rank`) INTO @top FROM `Team list`": "[]",
    "CREATE VIEW best (name) AS SELECT Team FROM `Team list` WHERE `Rank` = 1": "[]",
    "SELECT name, @low, @top, @unset FROM best": "[('Málaga', '1,500', '2', None)]",
    "SHOW FULL TABLES": "[('Team list', 'BASE TABLE'), ('best', 'VIEW')]",
    "DROP TABLE best": "1051 (42S02): Unknown table 'episode_db.best'",
    "DROP VIEW best": "[]",
    "INSERT INTO `Team list` (`Rank`) VALUES ROW((SELECT MAX(t.`Rank` + 0) + 1 FROM `Team list` t))": "[]",
    "DELETE FROM a USING `Team list` a JOIN `Team list` b ON a.`Rank` + 0 < b.`Rank` + 0": "[]",
    "SELECT `Rank` FROM `Team list`": "[('11',)]",
    "RENAME TABLE `Team list` TO clubs": "[]",
    "SHOW TABLES": "[('clubs',)]",
    "SELECT * FROM best": "1146 (42S02): Table 'episode_db.best' doesn't exist",
}


@pytest.fixture(scope="module", params=["embedded", "server"])
def engine(request):
    engine = EmbeddedEngine() if request.param == "embedded" else ServerEngine(request.getfixturevalue("mysql_url"))
    yield engine
    engine.close()


def observe(engine, sql):
    try:
        return show(engine.execute(sql))
    except SqlError as error:
        return str(error)


def test_results_are_shown_as_upstream_shows_them(engine):
    engine.load([TEAMS])
    assert {sql: observe(engine, sql) for sql in SHOWN} == SHOWN
    assert observe(engine, "SELECT REPEAT('x', 900)") == "[('" + "x" * 797 + "[TRUNCATED]"


def test_variables_and_views_last_for_the_episode(engine):
    engine.load([TEAMS])
    assert {sql: observe(engine, sql) for sql in SESSION} == SESSION


def test_sql_mode_and_ignore_relax_the_checks(engine):
    steps = {
        "UPDATE IGNORE `Team list` SET Played = CAST(Crowd AS SIGNED)": "[]",
        "SET sql_mode = (SELECT REPLACE(@@sql_mode, 'ONLY_FULL_GROUP_BY', ''))": "[]",
        "SELECT Team, MAX(`Rank` + 0) FROM `Team list`": "[('Málaga', 10.0)]",
        "UPDATE `Team list` SET Team = CAST(Crowd AS SIGNED)": (
            "1292 (22007): Truncated incorrect INTEGER value: '21,052'"
        ),
        "SET SESSION sql_mode = ''": "[]",
        "DELETE FROM `Team list` WHERE CAST(Crowd AS SIGNED) < 100": "[]",
        "SELECT Played, @@sql_mode FROM `Team list`": "[('900', '')]",
    }
    engine.load([TEAMS])
    assert {sql: observe(engine, sql) for sql in steps} == steps
    engine.load([TEAMS])
    assert observe(engine, "SELECT Team, COUNT(*) FROM `Team list`").startswith("1140")


@pytest.mark.parametrize(
    "sql", ["SELECT GROUP_CONCAT(n) FROM t GROUP BY k", "SELECT n, ROW_NUMBER() OVER (ORDER BY k DESC) FROM t"]
)
def test_ties_come_in_mysqls_order(mysql_url, sql):
    table, shown = Table("t", ("n", "k"), tuple((str(n), str(n % 3)) for n in range(30))), []
    for engine in (EmbeddedEngine(), ServerEngine(mysql_url)):
        engine.load([table])
        shown.append(engine.execute(sql))
        engine.close()
    assert shown[0] == shown[1]


def test_failures_have_mysqls_codes_and_change_nothing(engine):
    engine.load([TEAMS])
    assert {sql: int(observe(engine, sql)[:4]) for sql in FAILURES} == FAILURES
    assert engine.contents(TEAMS) == list(TEAMS.rows)


def test_writes_are_committed_in_mysqls_spelling(engine):
    engine.load([TEAMS])
    for sql in (
        "START TRANSACTION",
        "DELETE FROM `Team list` WHERE Team = 'AVON'",
        "ROLLBACK",
        "UPDATE `Team list` SET `Rank` = `Rank` + 1, Crowd = CONCAT(`Rank`, '!') ORDER BY Team LIMIT 1",
        "INSERT INTO `Team list` (Team, `Rank`) VALUES ('a\\nb', 7.500)",
        "ALTER TABLE `Team list` ADD COLUMN extra INT FIRST",
    ):
        assert observe(engine, sql) == "[]"
    assert engine.contents(TEAMS) == [
        ("Málaga", "2", "2!", "May 5, 2010"),
        TEAMS.rows[1],
        ("a\nb", "7.500", None, None),
    ]


@pytest.mark.parametrize("sql", ["DROP TABLE `Team list`", "ALTER TABLE `Team list` DROP COLUMN Crowd"])
def test_a_wrecked_table_has_no_contents(engine, sql):
    engine.load([TEAMS])
    assert observe(engine, sql) == "[]"
    assert engine.contents(TEAMS) is None


def test_files_are_out_of_reach(engine, tmp_path):
    secret, target = tmp_path / "secret", tmp_path / "out"
    secret.write_text("hidden")
    engine.load([TEAMS])
    assert "hidden" not in observe(engine, f"SELECT LOAD_FILE('{secret}')")
    for sql in (
        f"SELECT 1 INTO OUTFILE '{target}'",
        f"VACUUM INTO '{target}'",
        f"LOAD DATA LOCAL INFILE '{secret}' INTO TABLE `Team list`",
    ):
        assert observe(engine, sql)[:4].isdigit()
    assert not target.exists() and engine.contents(TEAMS) == list(TEAMS.rows)


def test_the_engines_agree_on_drawn_statements(mysql_url, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import db_statements

    rng, ours, real, disputed = random.Random(0), EmbeddedEngine(), ServerEngine(mysql_url), []
    for template in db_statements.TEMPLATES:
        table = generate_task(rng, 3, False).tables[0]
        table = table._replace(rows=table.rows[:14])
        sql = db_statements.draw(table, rng, [template])
        outcomes = [db_statements.outcome(engine, table, sql) for engine in (ours, real)]
        if not db_statements.agree(sql, *outcomes) and "[not emulated]" not in str(outcomes[0][0]):
            disputed.append(sql)
    real.close()
    assert len(disputed) <= len(db_statements.TEMPLATES) // 100, disputed


def leftovers(url):
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
        names = connection.exec_driver_sql(
            "SELECT user FROM mysql.user UNION ALL SELECT schema_name FROM information_schema.schemata"
        )
        return {name for name in names.scalars() if name.startswith("agentenvs")}


def test_episodes_on_a_server_match_embedded_ones_and_leave_nothing(mysql_url):
    before = leftovers(mysql_url)
    with gym.make(ID, url=mysql_url) as real, gym.make(ID) as ours:
        for seed in range(20):
            assert testing.play(real, seed=seed) == testing.play(ours, seed=seed)
        assert leftovers(mysql_url) == before
        real.reset(seed=0)
        real.step(real.unwrapped.reference_reply())
        with copy.deepcopy(real) as fork:
            assert len(leftovers(mysql_url) - before) == 2
            assert testing.play_out(fork, fork.unwrapped.reference_reply)[-1][3]["success"]
        assert "MySQL 8.4" in real.unwrapped.provenance()["engine"]
        assert "swordfish" not in json.dumps(real.unwrapped.provenance())
    assert leftovers(mysql_url) == before


def test_a_killed_process_is_swept_up_after(mysql_url):
    before = leftovers(mysql_url)
    script = f"import os, gymnasium, agent_envs; e = gymnasium.make({ID!r}, url={mysql_url!r}); e.reset(); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    (name,) = leftovers(mysql_url) - before
    with sqlalchemy.create_engine(mysql_url, poolclass=sqlalchemy.NullPool).connect() as connection:
        connection.exec_driver_sql(f"DO GET_LOCK('{name}', 60), RELEASE_LOCK('{name}')")  # Until the server notices.
    with gym.make(ID, url=mysql_url) as env:
        env.reset(seed=0)
    assert leftovers(mysql_url) == before


def test_an_agent_that_kills_its_connection_plays_on(mysql_url):
    engine = ServerEngine(mysql_url)
    engine.load([TEAMS])
    assert observe(engine, "KILL CONNECTION_ID()")[:4].isdigit()
    assert observe(engine, "SELECT COUNT(*) FROM `Team list`") == "[(4,)]"
    engine.close()


def test_errors_never_hold_the_password(mysql_url):
    wrong = mysql_url.replace("swordfish", "hunter2")
    with pytest.raises(agent_envs.SetupError, match="Access denied") as caught:
        gym.make(ID, url=wrong).reset()
    assert "hunter2" not in str(caught.getrepr(style="native").reprcrash)
    (check,) = gym.make(ID).unwrapped.diagnose({"url": wrong})
    assert not check.ok and "hunter2" not in check.detail
    for url in ("admin:hunter2", wrong.replace("mysql+pymysql", "postgresql"), wrong.replace("admin:", "admin:a@")):
        with pytest.raises(agent_envs.InputError) as caught:
            gym.make(ID, url=url)
        assert "hunter2" not in str(caught.value)
