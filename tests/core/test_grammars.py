import json
from contextlib import suppress

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.errors import Rejected
from agent_envs.core.grammar import TextGrammar
from agent_envs.core.syntax import Block, Command, Line
from agent_envs.core.toolcalls import ToolGrammar
from toy_env import TOY

ACTIONS = (
    Action("bash", "Run.", Block("Act", "bash", ("bash", "sh")), (Param("script", "Code"),)),
    Action("answer", "Answer.", Command("Act", "answer"), (Param("text", "It"),)),
    Action("pair", "Two.", Command("Act", "pair"), (Param("left", "One"), Param("right", "Two"))),
    Action("finish", "End.", Command("Act", "finish")),
    Action("say", "Speak.", Line("Say"), (Param("words", "Them"),)),
)
TEXT, TOOLS = TextGrammar(ACTIONS), ToolGrammar(ACTIONS)
LS = Call("bash", {"script": "ls"})
FRAGMENTS = ["Act:", "Say:", " bash", " answer", " pair", "(", ")", ",", '"', "```", "\n", "**", "<think>", "</think>"]
JSON_FRAGMENTS = ['{"name":', '"bash"', '"arguments":', "{", "}", "[", "]", ",", "null", '"script"', ":", "<tool_call>"]


@pytest.mark.parametrize(
    ("reply", "call"),
    [
        ("Think: look.\nAct: bash\n```bash\nls\n```", LS),
        ("**Act:** Bash\r\n\r\n```sh\r\nls\r\n```\r\nThat lists them.", LS),
        ("<think>Act: finish</think>ACT: bash\n```\nls\n```", LS),
        ("Act: finish\n</think>\nAct: bash\n```bash\nls\n```", LS),
        ("Act: bash\n```bash\necho 'Act: finish'\n```", Call("bash", {"script": "echo 'Act: finish'"})),
        ("**Act: answer(f(x), 2)** (I think)", Call("answer", {"text": "f(x), 2"})),
        ('Act: pair("a, b", c)', Call("pair", {"left": "a, b", "right": "c"})),
        ("Act:\n```python\nanswer(3)\n```", Call("answer", {"text": "3"})),
        ("So I am done. Act: finish", Call("finish", {})),
        ("Act: finish\nAct: finish", Call("finish", {})),
        ("say: `hello`\nMore prose.", Call("say", {"words": "hello"})),
    ],
)
def test_replies_as_models_write_them(reply, call):
    assert TEXT.read(reply) == call


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        ("Hello.", "invalid_format", "no action"),
        ("<think>Act: finish", "invalid_format", "never closed"),
        ("Act: finish\nAct: answer(1)", "invalid_format", "more than one"),
        ("Act: bash\n```bash\nls", "invalid_format", "never closed"),
        ("Act: pair(a)", "invalid_format", "right"),
        ("Act: fly", "invalid_action", "fly"),
    ],
)
def test_rejections_give_the_reason(reply, kind, reason):
    with pytest.raises(Rejected, match=reason) as raised:
        TEXT.read(reply)
    assert raised.value.kind == kind


@given(st.lists(st.sampled_from(FRAGMENTS + JSON_FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join))
def test_any_reply_is_a_declared_call_or_a_rejection(reply):
    with suppress(Rejected):
        assert TEXT.read(reply).name in TEXT.actions
    with suppress(Rejected):
        assert all(TOOLS.bind(raw).name in TOOLS.actions for raw in TOOLS.split(reply))


@given(*[st.text(alphabet='ab ,()[]"\\=\n海', min_size=1, max_size=12)] * 2)
def test_written_calls_read_back(left, right):
    for call in (Call("answer", {"text": left}), Call("pair", {"left": left, "right": right})):
        assert TEXT.read(TEXT.write(call)) == call
        assert TOOLS.bind(*TOOLS.split(TOOLS.write(call))) == call


def test_a_list_of_calls_uses_a_round_each_and_stops_at_a_rejection():
    env = gym.make(TOY, protocol="tools")
    env.reset(seed=0)
    calls = [{"name": "probe", "arguments": {"number": number}} for number in (600, 700, -1, 800)]
    observation, _, terminated, _, info = env.step(json.dumps(calls))
    assert (info["round"], info["rejected"], terminated) == (3, "invalid_action", False)
    assert observation.count("Mine is") == 2
