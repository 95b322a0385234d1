import pytest

from agent_envs import SetupError, evaluate
from agent_envs.core.data import DataFile
from agent_envs.evaluation.suites import SUITES, Suite
from scripted_server import ScriptedServer, completion
from support import needs
from toy_env import TOY, GuessEnv


def test_what_is_missing_is_listed_before_any_model_call(tmp_path, monkeypatch):
    def offline(file):
        raise SetupError(f"{file.path} is missing.")

    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path))
    fetch = DataFile.fetch
    monkeypatch.setattr(DataFile, "fetch", lambda file: fetch(file) if file.location.exists() else offline(file))
    with pytest.raises(SetupError) as raised:
        evaluate(suite="agentbench", policy=lambda messages: pytest.fail("The model was called."))
    assert all(fix in str(raised.value) for fix in ("image build", "endpoint", "host", "WebShop", "WebBrowsing"))


def test_the_papers_protocol_reaches_the_model(monkeypatch):
    needs("openai")
    paper = SUITES["agentbench-paper"]
    monkeypatch.setitem(SUITES, "agentbench-paper", Suite(**vars(paper) | {"env_ids": (TOY,)}))
    example = [{"role": "user", "content": "Their rules."}, {"role": "assistant", "content": "1" * 3500}]
    monkeypatch.setattr(GuessEnv, "upstream_messages", lambda env, messages: example + messages)
    with ScriptedServer(completion("?")) as server:
        report = evaluate(suite="agentbench-paper", policy="openai:m", base_url=server.url, episodes=1)
    (request,) = server.requests
    assert request["temperature"] == 0
    assert request["messages"] == [{"role": "user", "content": "Their rules.\n\n[NOTICE] 2 messages are omitted."}]
    assert report["runs"][0]["environments"][TOY]["settings"]["rules"] == "paper"
