"""SmolLM2, in this process and behind `transformers serve`."""

import math
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

import agent_envs
from agent_envs.baselines import ContextOverflow, OpenAIPolicy, TransformersPolicy
from support import free_port, needs, unavailable
from toy_env import TOY

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = [{"role": "user", "content": "What is the capital of France?"}]


@pytest.fixture(scope="module")
def local():
    needs("transformers")
    try:
        return TransformersPolicy(MODEL, temperature=0, max_tokens=12)
    except agent_envs.SetupError as error:
        return unavailable(str(error))


@pytest.fixture(scope="module")
def server_url(local):
    needs("uvicorn")
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host", "127.0.0.1"]
    options = ["--port", str(port), "--max-model-len", "1024", "--dtype", "float32"]
    with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, "transformers serve exited"
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_local_replies_have_tokens_and_batching_changes_nothing(local):
    reply = local(QUESTION)
    assert "Paris" in reply.text
    assert len(reply.token_ids) == len(reply.logprobs) == reply.usage.output_tokens
    assert all(-math.inf < logprob <= 0 for logprob in reply.logprobs)
    longer = local.encode([{"role": "user", "content": "Write a very long story about the sea, in many chapters."}])
    batch = local.complete([local.encode(QUESTION), longer])
    assert batch[0].token_ids == reply.token_ids and batch[1].stop_reason == "length"
    with pytest.raises(ContextOverflow):
        local([{"role": "user", "content": "word " * 9000}])


def test_retrained_weights_are_different_settings(local):
    before, weight = local.settings, list(local.network.parameters())[-1].data
    weight *= 2
    assert local.settings != before
    weight /= 2
    assert local.settings == before


def test_a_real_server_answers_and_its_overflow_is_a_finish_reason(server_url):
    policy = OpenAIPolicy(MODEL, server_url, temperature=0, max_tokens=12)
    assert "Paris" in policy(QUESTION).text
    for system, reason in (("Play.", "invalid_format"), ("word " * 2000, "context_limit_exceeded")):
        report = agent_envs.evaluate(TOY, policy, episodes=1, system=system, options={"patience": 1})
        result = report["runs"][0]["environments"][TOY]
        assert result["finish_reasons"] == {reason: 1}
        assert (result["input_tokens"] > 0) == (reason == "invalid_format")
