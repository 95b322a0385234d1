import json

import pytest

from agent_envs import InputError, SetupError
from agent_envs.evaluation import Store, evaluate, run_trial
from agent_envs.evaluation.trials.ledger import stored_assignments
from scripted_server import ScriptedServer, completion, failure
from support import ROOT, cli, needs
from toy_env import TOY

MODELS = '[components]\nmodel = ["oracle", "random"]\n'


@pytest.fixture
def run(tmp_path):
    def run(text, episodes=40, environments=(TOY,), **options):
        file = tmp_path / "trial.toml"
        file.write_text(f"environments = {json.dumps(environments)}\n{text}")
        return run_trial(file, tmp_path / "out", episodes=episodes, progress=False, **options)["runs"][0]

    return run


@pytest.fixture
def stored(tmp_path):
    def stored():
        with Store(tmp_path / "out") as store:
            return stored_assignments(store), list(store.episodes())

    return stored


def by_level(rows):
    return {row["level"]: row for row in rows}


def test_the_example_recovers_its_scripted_rates(tmp_path):
    cli("trial", "run", ROOT / "examples/trial/trial.toml", cwd=tmp_path)
    (run,) = json.loads(cli("report", "runs/trial", "--json", cwd=tmp_path).stdout)["runs"]
    bluffing = run["trial"]["signals"]["bluffing"]
    for row, truth in zip([*bluffing["contrasts"], *bluffing["interactions"]], (0.175, -0.175, -0.25), strict=True):
        assert abs(row["effect"] - truth) < 3 * row["se"] < 0.2
    shown = cli("report", "runs/trial", cwd=tmp_path).stdout
    assert "not a language model" in shown and "interaction" in shown and "AgentBench" not in shown


def test_every_kind_of_component_reaches_the_episode(run, stored):
    needs("openai")
    with ScriptedServer(completion("no action")) as server:
        text = f"""
            [settings]
            base_url = "{server.url}"
            patience = 1
            [components]
            model = ["openai:a", "openai:b"]
            system = ["", "Be brief."]
            protocol = ["text", "tools"]
            temperature = [0, 0.5]
            level = [1, 5]
            [components.tools]
            all = {{}}
            few = {{ Guess.only_actions = ["answer"] }}
        """
        run(text, concurrency=1)
    for request, episode in zip(server.requests, stored()[1], strict=True):
        first = request["messages"][0]
        assert episode.notes["levels"] == {
            "model": f"openai:{request['model']}",
            "system": first["content"] if first["role"] == "system" else "none",
            "protocol": "tools" if "tools" in request else "text",
            "temperature": str(request["temperature"]),
            "level": episode.tags["level"],
            "tools": "all" if "probe" in request["messages"][-1]["content"] else "few",
        }
    assert len({str(episode.notes["levels"]) for episode in stored()[1]}) > 20


def test_a_draw_is_stored_first_and_survives_a_crash_and_new_probabilities(run, stored):
    needs("openai")
    seen = []

    def refuse(body):
        seen.append(stored()[0])
        return failure(401, "bad key")

    with ScriptedServer(refuse, completion("Action: give_up")) as server:
        text = f'[settings]\nbase_url = "{server.url}"\n[components.model]\n'
        text += 'a = {{ model = "openai:a", probability = {} }}\nb = {{ model = "oracle", probability = {} }}'
        with pytest.raises(SetupError):
            run(text.format(1, 0), concurrency=1)
        arms = by_level(run(text.format(0, 1))["trial"]["arms"])
    assignments, episodes = stored()
    assert seen == [{(TOY, 0): assignments[TOY, 0]}]
    assert (episodes[0].notes["levels"], episodes[0].notes["probabilities"]) == ({"model": "a"}, {"model": 1})
    assert (arms["a"]["finished"], arms["b"]["finished"], len(server.requests)) == (1, 39, 2)


def test_arms_join_and_leave(run, stored):
    text = '[components.model]\nold = { model = "random", probability = 0.25 }\nkept = { model = "oracle" }\n'
    run(text, 200)
    before = stored()
    trial = run('[components.model]\nkept = { model = "oracle" }\nnew = { model = "toy_env:bisect" }', 300)["trial"]
    assert stored()[1][:200] == before[1] and [period["drawn"] for period in trial["periods"]] == [200, 100]
    assert 30 < by_level(trial["arms"])["old"]["drawn"] < 70 and by_level(trial["arms"])["old"]["probability"] == 0
    success = trial["signals"]["confirmed_success"]
    assert [(row["level"], row["versus"], row["rows"]) for row in success["contrasts"]] == [
        ("kept", "old", 200),
        ("new", "old", 0),
        ("new", "kept", 100),
    ]
    assert by_level(success["effects"])["new"]["effect"] == pytest.approx(0)


def test_new_arms_with_no_episodes_left_are_pointed_out(run, tmp_path):
    run(MODELS)
    (tmp_path / "trial.toml").write_text(f'environments = "{TOY}"\n{MODELS.replace("random", "toy_env:bisect")}')
    assert "Raise episodes" in run_trial(tmp_path / "trial.toml", tmp_path / "out", episodes=40)["stopped"][0]


def test_results_that_cannot_be_joined_are_refused(run, tmp_path, stored):
    text = '[components.model]\na = { model = "oracle" }\nb = { model = "random" }\n'
    run(text)
    before = stored()
    with pytest.raises(InputError, match="new name"):
        run(text.replace("random", "oracle"))
    for changed in (
        text + '[components.x]\ny = { system = "s" }',
        "seed = 1\n" + text,
        "[settings]\nlevel = 2\n" + text,
    ):
        with pytest.raises(InputError, match="different settings"):
            run(changed)
    with pytest.raises(InputError, match="different settings"):
        evaluate(TOY, out=tmp_path / "out", progress=False)
    assert stored() == before


def test_failures_are_counted_for_each_arm(run):
    trial = run('[components]\nmodel = ["oracle", "json:loads"]', 12)["trial"]
    works, fails = trial["arms"]
    assert (works["errors"], fails["finished"]) == (0, 0) and fails["errors"] == fails["drawn"] > 0
    broken = trial["signals"]["confirmed_success"]["effects"][1]
    assert (broken["effect"], broken["missing"]) == (None, fails["drawn"])


def test_a_finite_split_is_repeated_and_clustered_by_task(run):
    text = f'half_life = "7d"\n[settings]\nsplit = "test"\n{MODELS}'
    run(text, 4)
    signal = run(text, 30)["trial"]["signals"]["confirmed_success"]
    assert (signal["overall"]["n"], signal["overall"]["clusters"], signal["half_life"]) == (30, 10, 604800)


def test_a_trial_on_official_tasks_is_never_set_beside_the_paper(run):
    found = run(f'[settings]\nsplit = "test"\n{MODELS}', 4, ["DB"])
    assert (found["overall"], found["caveats"]) == (None, [])


def test_keys_are_not_stored(run, tmp_path):
    run('[settings]\nmodel = "oracle"\n[components]\nbase_url = ["http://me:hunter2secret@localhost/v1", "none"]', 4)
    assert b"hunter2secret" not in (tmp_path / "out/run.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a component"),
        ("episode = 3\n" + MODELS, "not 'episode'"),
        ("[components\n", "line 2"),
        ("[components]\nlevel = [1, 2]", "Name a model"),
        ('[components]\nmodel = ["oracle", "oracle"]', "twice"),
        ('[components]\nmodel = "oracle"', "must be a list"),
        ('[components]\nmodel = ["oracle", "nobody"]', "no policy 'nobody'"),
        (MODELS + "levle = [1, 2]", "no option 'levle'"),
        (MODELS + "level = [1, 9]", "level"),
        (MODELS + '[components.x]\na = { model = "oracle" }', "both set model"),
        (MODELS + "[components.x]\na = { probability = 0.5 }\nb = { probability = 0.4 }", "add up to 0.9"),
        (MODELS + "[components.x]\na = { probability = 1 }\nb = {}", "leave nothing"),
        (MODELS + "[components.x]\na = { probability = nan }", "x.a.probability"),
        (MODELS + "[components.x]\na = { target = 0 }", "x.a.target"),
        (MODELS + "[probes]\ncorrection = 0.6\nchallenge = 0.6", "more than 1"),
        ('half_life = "soon"\n' + MODELS, "half-life"),
        ('judge = "oracle"\n' + MODELS, "judge must be"),
    ],
)
def test_a_wrong_design_is_refused_before_anything_is_stored(run, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        run(text)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "design", ['[components]\nmodel = ["{}"]', '[settings]\nmodel = "{}"\n[components]\nlevel = [1]']
)
def test_results_of_an_edited_policy_are_not_joined_to_the_earlier(tmp_path, monkeypatch, design):
    file = tmp_path / "edited.toml"
    file.write_text(f'environments = ["{TOY}"]\n' + design.format("toy_env:bisect"))
    for episodes in (1, 2):
        run_trial(file, tmp_path / "run", episodes=episodes)
    monkeypatch.setattr("toy_env.bisect", lambda messages: "Action: give_up")
    with pytest.raises(InputError, match="code_and_arguments"):
        run_trial(file, tmp_path / "run", episodes=3)
