import tarfile

import pytest

from agent_envs import BackendError, sandbox
from agent_envs.evaluation import Store, load_report
from agent_envs.evaluation.trials import design
from agent_envs.evaluation.trials.chat import chat_trial
from support import ROOT, cli, unavailable


def typist(messages):
    """Runs what follows `run ` in the person's message, and hands back."""
    _, found, command = messages[-1]["content"].rpartition("run ")
    if "crash" in command:
        raise RuntimeError("the model is down")
    return f"Act: bash\n```bash\n{command}\n```" if found else "Act: answer(There you are.)"


def judge(messages):
    text = messages[0]["content"]
    return "praise" if "Lovely" in text else "complaint" if "Awful" in text else "?" if "Hmm" in text else "neither"


@pytest.fixture(autouse=True)
def _sandbox_works():
    if not (check := sandbox.diagnose()[0]).ok:
        unavailable(check.detail)


@pytest.fixture
def chat(tmp_path, monkeypatch):
    monkeypatch.setattr(design, "make_policy", lambda name, url: judge if name == "judge" else typist)
    file = tmp_path / "trial.toml"
    file.write_text('judge = "judge"\n[components]\nmodel = ["alpha-agent", "beta-agent"]')

    def chat(*messages, **options):
        remaining, chat.said = iter(messages), []

        def listen():
            assert "-agent" not in "".join(chat.said)
            return next(remaining, None)

        return chat_trial(file, listen, chat.said.append, out=tmp_path / "out", **options)

    return chat


def test_a_person_corrects_approves_and_keeps_the_work(chat, tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "notes.txt").write_text("mine\n")
    episode = chat("run echo one >> notes.txt", "/aprove", "Awful. run mv notes.txt new.txt", "/approve", folder=folder)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("notes.txt", "mine\n")]
    saved = tmp_path / "out/chats/0"
    assert (saved / "1/notes.txt").read_text() == (saved / "2/new.txt").read_text() == "mine\none\n"
    assert f"The work so far is in {saved / '2'}" in chat.said and episode.notes["levels"]["model"] in chat.said[-2]
    assert episode.notes["signals"] == {"confirmed_success": 1, "tool_hallucination": 0, "praise": 0}
    assert [message["role"] for message in episode.messages] == ["user", "assistant"] * 4 + ["user"]


def test_chats_join_the_analysis_with_known_praise(chat, tmp_path):
    chat("hello", "Lovely", "Awful", "Awful", "and another thing", "Awful", "/disapprove")
    chat("hello", "/approve")
    chat("hello")
    assert chat() is None
    report = load_report(tmp_path / "out")
    trial = report["runs"][0]["trial"]
    success, praise = (trial["signals"][name]["overall"] for name in ("confirmed_success", "praise"))
    assert (success["n"], success["mean"], praise["n"], praise["mean"]) == (2, 0.5, 1, 0.25)
    assert sum(arm["drawn"] for arm in trial["arms"]) == 3 and "abandoned 1" in str(report)


def test_a_failing_judge_loses_no_verdict(chat):
    assert chat("hello", "Hmm", "/approve").notes["signals"] == {"confirmed_success": 1, "tool_hallucination": 0}


def test_a_failing_model_loses_no_work(chat, tmp_path):
    with pytest.raises(BackendError, match="the model is down"):
        chat("run touch kept", "run crash")
    with Store(tmp_path / "out") as store:
        assert [episode.finish_reason for episode in store.episodes()] == ["policy_error"]
    assert (tmp_path / "out/chats/0/2/kept").exists()


def test_large_work_is_saved_whole_and_outward_links_stay_packed(chat, tmp_path):
    chat("run yes | head -c 20000000 > big", "run rm big; ln -s /etc out", "/quit")
    saved = tmp_path / "out/chats/0"
    assert (saved / "1/big").read_bytes() == b"y\n" * 10_000_000
    with tarfile.open(saved / "2.tar") as archive:
        assert archive.getmember("./out").linkname == "/etc" and not (saved / "2").exists()


def test_the_command_joins_a_trial_that_was_run(tmp_path):
    example = ROOT / "examples/trial/trial.toml"
    cli("trial", "run", example, "--episodes", 5, cwd=tmp_path)
    shown = cli("trial", "chat", example, input="Write a poem\\\nin two lines\n/disapprove\n", cwd=tmp_path).stdout
    assert shown.index("gave up") < shown.index("The agent was: model scripted_agents:")
    assert load_report(tmp_path / "runs/trial")["runs"][0]["trial"]["signals"]["confirmed_success"]["overall"]["n"] == 6
