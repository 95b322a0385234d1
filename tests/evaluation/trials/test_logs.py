import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError
from agent_envs.evaluation import analyze_log
from support import cli

CLEAN = "arm,p,won\na,0.5,1\na,0.5,0\nb,0.25,1\nb,0.125,0\nb,0.25,1\n"
RECORDS = [{"arm": a, "p": float(p), "won": won == "1"} for a, p, won in (row.split(",") for row in CLEAN.split()[1:])]
LINES = [json.dumps(record) for record in RECORDS]


@pytest.fixture(scope="module")
def analyze(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "log"

    def analyze(text, **options):
        path.write_bytes(text.encode())
        return analyze_log(path, "won", {"arm": "p"}, **options)

    return analyze


def test_weights_by_hand(analyze):
    a, b = analyze(CLEAN)["effects"]
    assert (a["level"], a["n"], a["ess"], a["mean"], b["mean"]) == ("a", 2, pytest.approx(2), 0.5, pytest.approx(0.5))
    assert b["ess"] == pytest.approx(16**2 / (16 + 64 + 16))
    weighted = analyze(CLEAN.replace("0.125,0", "0.125,1"), target={"arm": {"a": 4}})
    assert weighted["overall"]["mean"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("arm\tp\twon", " Arm \tP\tWON"),
        "My trial,,\n,,\n" + CLEAN.replace("\nb", "\n\n , ,\n  \n b ", 1) + ",,\n",
        CLEAN.replace("0.5", "50%").replace("0.125", "12.5 %").replace("0.25", "1/4"),
        CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",no\n"),
        CLEAN.replace("\nb", "\narm,p,won\nb", 1).replace("\n", ",\n"),
        "\n\n".join(LINES),
        json.dumps(RECORDS, indent=2),
    ],
)
def test_files_as_people_save_them_give_the_same_result(analyze, text):
    assert analyze(text) == analyze(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((CLEAN.replace("0.125", bad), "line 5: p is") for bad in ("0", "-0.1", "1.5", "nan", "inf", "", "half")),
        (CLEAN.replace("0.125,0", "0.125,maybe"), "line 5: won is 'maybe'"),
        (CLEAN.replace("0.125,0", "0.125"), "line 5: won is empty.*--skip-missing"),
        (CLEAN.replace("0.125,0", '0.125,"1,234"'), "line 5: won .* thousands or decimals"),
        (CLEAN.replace("0.125", "0,125"), "line 5: 4 cells under a header of 3"),
        (CLEAN.replace("b,0.125", ",0.125"), "line 5: arm is empty"),
        (CLEAN.replace("b,0.125", "B,0.125"), "line 5: arm is 'B'.*spelt 'b'"),
        (CLEAN.replace("arm,p", "arm,prob"), "no column p\\."),
        ("arm,p,won,p\na,1,1,1", "2 columns named p"),
        ("arm,p,won\n", "no rows"),
        ("\n".join([*LINES, "", '{"arm": "a", "won": 1}']), "line 7: there is no column 'p'"),
        ("\n".join([*LINES, "", '{"arm": "a", "won": 1, "p": 2}']), "line 7: p is 2"),
        ("\n".join([*LINES, '{"arm": "a", "won": [1], "p": 1}']), "line 6: won is"),
        ("\n".join([*LINES, '{"arm": "a", "wo']), "line 6: not valid JSON"),
    ],
)
def test_what_is_wrong_is_named_with_its_row(analyze, text, message):
    with pytest.raises(InputError, match=message):
        analyze(text)


@given(st.lists(st.lists(st.text('ab01.,%e-/"\n ', max_size=4), min_size=3, max_size=3), max_size=6))
def test_any_cells_give_valid_json_or_an_input_error(analyze, rows):
    try:
        found = analyze(CLEAN + "\n".join(map(",".join, rows)), skip_missing=True)
    except InputError:
        return
    assert json.loads(json.dumps(found, allow_nan=False))["overall"]["n"] >= 5


def test_missing_outcomes_are_counted_for_each_level(analyze):
    found = analyze(CLEAN + "a,0.5,\nb,0.25,N/A\nb,0.25,\n", skip_missing=True)
    assert [(row["n"], row["missing"]) for row in found["effects"]] == [(2, 1), (3, 2)]


def test_decay_counts_from_the_newest_date(analyze):
    text = "arm,p,won,at\na,1,0,2026-06-01\na,1,1,2026-06-03T02:00:00+02:00\n"
    assert analyze(text, time="at", half_life="1d")["overall"]["mean"] == pytest.approx(0.8)
    assert analyze(text.replace("-", "/"), time="at", half_life="1d")["overall"]["mean"] == pytest.approx(0.8)
    with pytest.raises(InputError, match="line 2: at is '01/06/2026'"):
        analyze(text.replace("2026-06-01", "01/06/2026"), time="at", half_life="1d")
    with pytest.raises(InputError, match="spreadsheet's day numbers"):
        analyze("arm,p,won,at\na,1,0,46174\na,1,1,46176", time="at", half_life="1d")
    with pytest.raises(InputError, match="needs a column of times"):
        analyze(text, half_life="1d")


@pytest.mark.parametrize("later", ["abc", "bc"])
@pytest.mark.parametrize("period", [None, "week"])
def test_a_newcomer_is_compared_only_with_its_own_period(analyze, later, period):
    rng = random.Random(0)
    weeks = (("ab", 0.4), (later, 0.7))
    rows = [
        f"{rng.choice(arms)},{1 / len(arms):.2f},{int(rng.random() < rate)},{week}"
        for week, (arms, rate) in enumerate(weeks)
        for _ in range(5000)
    ]
    found = analyze("\n".join(["arm,p,won,week", *rows]), period=period)
    assert all(abs(row["effect"]) < 0.025 and abs(row["rows"] - 5000) < 10 for row in found["effects"])
    assert "joined or left" in found["notes"][0]


def test_the_command(tmp_path):
    (tmp_path / "log.csv").write_text(CLEAN.replace("a,", "[bold]a,"))
    arguments = ["trial", "analyze", tmp_path / "log.csv", "--outcome", "won", "--component"]
    effect = json.loads(cli(*arguments, "arm:p", "--json").stdout)["effects"][0]
    assert {"component", "level", "n", "ess", "mean", "effect", "se", "ci_low", "ci_high"} <= effect.keys()
    shown = cli(*arguments, "arm:p").stdout
    assert "[bold]a" in shown and "effective sample size" in shown and "half-life none" in shown
    assert "COL:PROB_COL" in cli(*arguments, "arm", status=2).stderr


def two_weeks(first, second):
    """Rows of identical arms, whose success rises in the second week."""
    rng = random.Random(0)
    return [
        f"{arm},{odds[arm]},{int(rng.random() < rate)},{week}"
        for week, (odds, rate) in enumerate(((first, 0.4), (second, 0.7)))
        for arm in rng.choices([*odds], [*odds.values()], k=1000)
    ]


@pytest.mark.parametrize("later", [{"a": 0.25, "b": 0.25, "c": 0.5}, {"b": 0.5, "c": 0.5}])
@pytest.mark.parametrize("reorder", [sorted, lambda rows: random.Random(1).sample(rows, len(rows))])
def test_a_log_out_of_order_never_credits_a_newcomer_with_its_period(analyze, later, reorder):
    text = "\n".join(["arm,p,won,week", *reorder(two_weeks({"a": 0.5, "b": 0.5}, later))])
    with pytest.raises(InputError, match=r"could not be drawn throughout.*--period"):
        analyze(text)
    assert all(abs(row["effect"]) < 0.06 for row in analyze(text, period="week")["effects"])


def test_changed_probabilities_alone_drop_no_row_in_any_order(analyze):
    rows = two_weeks({"a": 0.5, "b": 0.49, "c": 0.01}, {"a": 0.1, "b": 0.2, "c": 0.7})
    for ordered in (rows, sorted(rows)):
        found = analyze("\n".join(["arm,p,won,week", *ordered]))
        assert [row["rows"] for row in found["effects"]] == [2000] * 3 and not found["notes"]


def test_a_level_that_is_too_rare_for_its_probability_is_named(analyze):
    assert "imply: b." in analyze("arm,p,won\n" + "a,0.5,1\n" * 500 + "b,0.5,0\n" * 100)["notes"][0]
