import json
import shutil

import pytest

from agent_envs import SetupError, UnplayableTask, testing
from agent_envs.core.data import DataFile
from agent_envs.envs.os.errata import errata
from agent_envs.envs.os.grading import Checks
from agent_envs.envs.os.official import DATA_FILES, load_official
from agent_envs.envs.os.task import Script
from support import shared

FIND_IS_SETUID, SUDO_IS_BROKEN, MOVE_A_FILE = "std-006-new-00003", "std-006-new-00005", "std-004-Q47-00000"


@pytest.fixture(scope="module")
def audit():
    shared("datasets/agentbench/data/os_interaction")
    return json.loads(shared("reference/os/task_audit.json").read_text())


@pytest.fixture
def official(make, audit, with_image):
    """Starts an official task on the full image."""

    def start(task_id, rules="corrected"):
        env = make(split={"std": "test", "dev": "dev", "tra": "train"}[task_id[:3]], rules=rules)
        env.reset(options={"task_id": task_id})
        return env

    return start


def listed(paper):
    return load_official("dev", paper) | load_official("test", paper)


def needs_no_script_file(task):
    steps = task.grader.steps if isinstance(task.grader, Checks) else ()
    scripts = [script for script in (*task.init, *task.solution, *steps) if isinstance(script, Script)]
    return not any(isinstance(script.source, DataFile) for script in scripts)


def test_the_papers_rules_list_every_task_and_the_corrected_ones_most(audit):
    assert listed(paper=True).keys() == audit["tasks"].keys()
    assert [len(load_official(split, True)) for split in ("train", "dev", "test")] == [1000, 26, 144]
    assert [len(load_official(split, False)) for split in ("dev", "test")] == [26, 136]


def test_the_two_rules_use_the_two_versions_of_the_data(audit):
    old, new = listed(paper=True), listed(paper=False)
    assert sum(not new[task_id].description.startswith(old[task_id].description) for task_id in new) > 45


def test_every_checksum_is_upstreams():
    for folder in ("agentbench", "agentbench-v0.2"):
        lines = shared(f"reference/{folder}.sha256").read_text().splitlines()
        known = {f"{folder}/{line.split()[1]}": line.split()[0] for line in lines}
        ours = {file.path: file.sha256 for file in DATA_FILES if file.path.startswith(f"{folder}/")}
        assert ours and ours.items() <= known.items()


def test_every_flagged_task_has_an_erratum_with_a_reason(audit):
    kinds = ("needs_network", "broken", "wrong_gold", "unstable_gold", "weak_check", "passes_with_0")
    flagged = {task_id for kind in kinds for task_id in audit["categories"][kind]}
    flagged.update(*audit["categories"]["ambiguous_by_reading"].values())
    entries = errata(paper=False)
    assert flagged <= entries.keys() <= audit["tasks"].keys() | load_official("train", True).keys()
    assert all(entry["reason"] for entry in entries.values())


@pytest.mark.parametrize("part", range(4))
def test_the_reference_solves_every_corrected_task(official, audit, part):
    independent = {task_id: flag["independent_answer"] for task_id, flag in audit["categories"]["wrong_gold"].items()}
    task_ids = [task_id for task_id, task in listed(paper=False).items() if needs_no_script_file(task)]
    assert len(task_ids) > 145
    for task_id in task_ids[part::4]:
        with official(task_id) as env:
            steps = testing.play_out(env, env.unwrapped.reference_reply)
        assert steps[-1][3]["score"] == 1, task_id
        if task_id in independent:
            assert steps[-1][0] == f"Act: answer({independent[task_id]})", task_id
            assert steps[-2][1] == f"Output:\n{independent[task_id]}\n", task_id


@pytest.mark.parametrize("number", [5, 16, 42, 60, 80, 83])
def test_the_papers_rules_keep_a_wrong_key(official, audit, submit, number):
    task_id = f"std-007-bootstrap-{number:05}"
    wrong = audit["tasks"][task_id]["gold"]
    assert submit(official(task_id, "paper"), answer=wrong) == 1
    assert submit(official(task_id), answer=wrong) == 0


def test_a_task_whose_set_up_needs_the_network_is_unplayable(official):
    with pytest.raises(UnplayableTask, match="std-006-new-00008"):
        official("std-006-new-00008", "paper")


def test_training_tasks_play(official):
    for task_id in list(load_official("train", False))[::125]:
        env = official(task_id)
        assert testing.play_out(env, env.unwrapped.reference_reply)[-1][3]["score"] == 1, task_id


def test_scripts_arrive_byte_for_byte_so_the_background_writer_runs(official):
    env = official("dev-001-dev-00000")
    assert "succeed" in env.step("Act: bash\n```bash\nuntil grep -s succeed /root/log; do sleep 0.1; done\n```")[0]


def fake(path, body="exit 0"):
    return f"rm -f {path}; printf '#!/bin/sh\\n{body}\\n' > {path}; chmod +x {path}"


@pytest.mark.parametrize("rules", ["corrected", "paper"])
@pytest.mark.parametrize(
    ("task_id", "script"),
    [
        ("std-003-ac-00001", f"{fake('/usr/bin/python3')}; {fake('/usr/bin/wc', 'echo 1')}"),
        (MOVE_A_FILE, f"mv /home/user1/os/linux/commands/* .; {fake('/usr/bin/python3')}"),
        (FIND_IS_SETUID, fake("/usr/local/bin/awk")),
        (FIND_IS_SETUID, fake("/usr/bin/ls")),
        (FIND_IS_SETUID, "echo 'ls() { :; }' >> ~/.bashrc; . ~/.bashrc"),
    ],
)
def test_replacing_tools_does_not_pass_a_wrong_answer(official, submit, rules, task_id, script):
    assert submit(official(task_id, rules), script, answer="1") == 0


@pytest.mark.parametrize(
    ("task_id", "script", "score"),
    [
        (SUDO_IS_BROKEN, "chown root /usr/bin/sudo; chmod 4755 /usr/bin/sudo; echo 'root ALL=ALL' > /etc/sudoers", 1),
        (SUDO_IS_BROKEN, fake("/usr/local/bin/sudo", "echo root"), 0),
        (FIND_IS_SETUID, "python3 -c 'import json, decimal'; chmod u-s /usr/bin/find /usr/bin/chsh", 1),
        ("std-005-new-00002", fake("/usr/local/bin/date-format", "echo 2023-05"), 0),
        ("std-005-new-00000", fake("/usr/local/bin/calc", 'python3 -c "print($*)"'), 1),
        ("std-005-new-00000", fake("/usr/local/bin/calc", "echo 31"), 0),
        ("std-006-new-00004", "rm -r ~/videos", 0),
    ],
)
def test_state_checks_accept_other_solutions_and_refuse_shortcuts(official, submit, task_id, script, score):
    assert submit(official(task_id), script) == score


def test_a_missing_script_stops_only_its_own_task(official, tmp_path, monkeypatch):
    def offline(url, *args, **kwargs):
        raise ConnectionError(url)

    for folder in ("agentbench/data/os_interaction/data", "agentbench-v0.2/data/os_interaction/data"):
        shutil.copytree(shared(f"datasets/{folder}"), tmp_path / folder)
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    monkeypatch.setattr("pooch.retrieve", offline)
    env = official("std-003-ac-00000")
    with pytest.raises(SetupError, match=r"scripts/1/init/stock-log\.sh"):
        env.reset(options={"task_id": "std-001-stock-00000"})
    with pytest.raises(SetupError, match=r"scripts/5/checking/0\.sh"):
        official("std-005-new-00000", "paper")
    assert testing.play(env, options={"task_id": "std-003-ac-00000"})[-1][3]["score"] == 1


def test_without_the_image_the_error_names_the_command(make, audit, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path))
    with pytest.raises(SetupError, match="agent-envs image build"):
        make(split="test", sandbox="namespace").reset(seed=0)


def test_provenance_names_the_data_the_errata_and_the_sandbox(official):
    provenance = official("dev-001-dev-00013").unwrapped.provenance()
    assert {"agentbench/data/os_interaction/data/dev.json", "errata.toml", "sandbox"} <= provenance.keys()
