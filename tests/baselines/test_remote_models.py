import copy
import pickle
import time
from email.utils import formatdate
from types import SimpleNamespace

import gymnasium as gym
import pytest

from agent_envs import InputError, SetupError
from agent_envs.baselines import AnthropicPolicy, ContextOverflow, OpenAIPolicy, PolicyError, bind, make_policy, remote
from agent_envs.wrappers import ChatHistory
from scripted_server import ScriptedServer, completion, failure
from support import free_port, needs
from toy_env import TOY

HELLO = [{"role": "user", "content": "Hello"}]
KEY = "sk-test-0123456789"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    needs("openai")
    needs("anthropic")
    recorded = []
    monkeypatch.setattr(remote, "time", SimpleNamespace(sleep=recorded.append, time=time.time))
    return recorded


def claude(*blocks, stop="end_turn"):
    usage = {"input_tokens": 7, "cache_read_input_tokens": 3, "output_tokens": 2}
    return {"content": list(blocks), "stop_reason": stop, "usage": usage}


def test_openai_sends_only_the_settings_given_and_reads_usage_and_reasoning():
    with ScriptedServer(completion("Hi", "length", reasoning_content="Hmm")) as server:
        reply = OpenAIPolicy("m", server.url, temperature=0, max_tokens=9, extra_body={"top_k": 2})(HELLO)
        OpenAIPolicy("m", server.url)([*HELLO, reply.message, *HELLO])
    assert server.requests[0] == {"model": "m", "messages": HELLO, "temperature": 0, "max_tokens": 9, "top_k": 2}
    assert server.requests[1] == {"model": "m", "messages": [*HELLO, {"role": "assistant", "content": "Hi"}, *HELLO]}
    assert (reply.text, reply.reasoning, reply.stop_reason) == ("Hi", "Hmm", "length")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (10, 5)


def test_openai_itself_gets_the_newer_name_of_the_token_limit():
    body = OpenAIPolicy("o", api_key=KEY, max_tokens=9, reasoning_effort="low").request_body(HELLO, None)
    assert body == {"model": "o", "messages": HELLO, "max_completion_tokens": 9, "reasoning_effort": "low"}


def test_each_native_tool_call_is_answered_and_broken_arguments_are_not_sent_back():
    calls = [
        {"id": name, "type": "function", "function": {"name": "probe", "arguments": arguments}}
        for name, arguments in (("a", '{"number": 600}'), ("b", '{"number": '), ("c", '{"number": 1}'))
    ]
    env = ChatHistory(gym.make(TOY, protocol="tools"))
    env.reset(seed=0)
    with ScriptedServer(completion(None, "tool_calls", tool_calls=calls)) as server:
        respond = bind(OpenAIPolicy("m", server.url), env)
        assert env.step(respond(env.messages))[4]["rejected"] == "invalid_format"
        respond(env.messages)
    assert server.requests[0]["tools"] == env.unwrapped.tools
    _, asked, *answers = server.requests[1]["messages"]
    assert asked["tool_calls"][1]["function"]["arguments"] == "{}"
    assert [(answer["tool_call_id"], answer["content"][:8]) for answer in answers] == [
        ("a", "Mine is "),
        ("b", "Rejected"),
        ("c", "Not run:"),
    ]


def test_anthropic_returns_thinking_with_tool_results():
    thinking = {"type": "thinking", "thinking": "Hmm", "signature": "signed"}
    call = {"type": "tool_use", "id": "t", "name": "probe", "input": {"number": 600}}
    env = ChatHistory(gym.make(TOY, protocol="tools"), system="Be brief.")
    env.reset(seed=0)
    with ScriptedServer(claude(thinking, call, stop="tool_use"), claude(stop="max_tokens")) as server:
        respond = bind(AnthropicPolicy("c", server.root, api_key=KEY, reasoning_effort="low"), env)
        replies = []
        for _ in range(3):
            replies.append(respond(env.messages))
            env.step(replies[-1])
    request = server.requests[-1]
    assert KEY in str(server.headers[0])
    assert (request["system"], request["output_config"]) == ("Be brief.", {"effort": "low"})
    assert request["tools"][0]["input_schema"]["required"] == ["number"]
    assert [turn["content"] for turn in request["messages"][1:4]] == [
        [thinking, call],
        [{"type": "tool_result", "tool_use_id": "t", "content": "Mine is not higher."}],
        [{"type": "text", "text": "(empty)"}],
    ]
    assert (replies[0].usage.input_tokens, replies[0].reasoning, replies[1].stop_reason) == (10, "Hmm", "length")


@pytest.mark.parametrize("policy", [OpenAIPolicy, AnthropicPolicy])
@pytest.mark.parametrize(
    ("status", "message", "error"),
    [
        (400, "This model's maximum context length is 8192 tokens. However, you requested 9000", ContextOverflow),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", ContextOverflow),
        (400, "the request exceeds the available context size, try increasing it", ContextOverflow),
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192.", ContextOverflow),
        (429, "Too many tokens for this context length limit; the prompt is too long", PolicyError),
        (413, "Request too large on tokens per minute (TPM): Limit 6000", PolicyError),
        (400, "Unsupported parameter: max_tokens", PolicyError),
        (503, "Overloaded", PolicyError),
        (401, f"Incorrect API key provided: {KEY}", SetupError),
        (404, "The model does not exist", SetupError),
        (429, "insufficient_quota", SetupError),
    ],
)
def test_failures_are_told_apart(policy, status, message, error):
    with ScriptedServer(failure(status, message)) as server, pytest.raises(error) as raised:
        policy("m", server.url, api_key=KEY, retries=2)(HELLO)
    assert KEY not in str(raised.value) and str(status) in str(raised.value)
    assert len(server.requests) == (3 if error is PolicyError and status != 400 else 1)


def test_back_off_honours_retry_after(waits):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    answers = failure(429, "Slow", retry_after=7), failure(503, "Down", retry_after=in_a_minute), failure(500, "Oh")
    with ScriptedServer(*answers, completion("Hi")) as server:
        assert OpenAIPolicy("m", server.url)(HELLO).text == "Hi"
    assert waits[0] == 7 and 30 < waits[1] <= 60 and 1.5 <= waits[2] <= 2


def test_a_slow_reply_times_out_and_is_asked_again():
    with ScriptedServer(lambda body: time.sleep(30), completion("Hi")) as server:
        assert OpenAIPolicy("m", server.url, timeout=1)(HELLO).text == "Hi"


def test_a_wrong_address_fails_after_one_retry(waits):
    with pytest.raises(SetupError, match="Check the address"):
        OpenAIPolicy("m", f"http://127.0.0.1:{free_port()}/v1")(HELLO)
    assert len(waits) == 1
    with ScriptedServer((200, "<html>", {"Content-Type": "text/html"})) as server, pytest.raises(SetupError):
        OpenAIPolicy("m", server.url)(HELLO)
    with pytest.raises(InputError, match="http://"):
        OpenAIPolicy("m", "localhost:8000")


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    with pytest.raises(SetupError, match="ANTHROPIC_API_KEY"):
        AnthropicPolicy("c")


def test_a_used_policy_is_shared_by_copies_and_survives_pickling():
    with ScriptedServer(completion("Hi")) as server:
        policy = OpenAIPolicy("m", server.url)
        policy(HELLO)
        assert copy.deepcopy(policy) is policy
        assert pickle.loads(pickle.dumps(policy))(HELLO).text == "Hi"


def test_a_reply_that_the_server_broke_off_is_not_the_models_mistake():
    with ScriptedServer(completion("Act", "error")) as server, pytest.raises(PolicyError, match="broke off"):
        OpenAIPolicy("m", server.url)(HELLO)


def test_an_anthropic_address_may_end_in_v1():
    for url in ("http://127.0.0.1:1", "http://127.0.0.1:1/v1"):
        assert url + AnthropicPolicy("c", url).path == "http://127.0.0.1:1/v1/messages"


@pytest.mark.parametrize("key", [f"\N{LEFT DOUBLE QUOTATION MARK}{KEY}", f"{KEY}\nmore"])
def test_a_key_that_no_header_can_hold_is_refused_at_once(key):
    with pytest.raises(SetupError, match="line break or a character"):
        OpenAIPolicy("m", api_key=key)


def test_an_address_without_a_scheme_is_not_taken_for_part_of_the_name():
    with pytest.raises(InputError, match="http://"):
        make_policy("openai:m@gpu-1:8000/v1")
