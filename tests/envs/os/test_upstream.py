import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import SetupError
from agent_envs.core.actions import Call
from agent_envs.core.errors import Rejected
from agent_envs.envs.os.upstream import PROMPT_FILE, read_reply

STAND_IN = """
ONE_SHOT = [{"role": "user", "content": "sample question"}, {"role": "agent", "content": "sample reply"}]

def judge(session, config, result):
    session.inject({"role": "user", "content": "RULES. "})
    session.history[-1].content += "Only: " + config.description
    session.history[-1].content += "First: " + ONE_SHOT[0]["content"]
    session.inject({"role": "user", "content": "The next one: " + config.description})
    result = result[:780] + " (cut)"
    session.inject({"role": "user", "content": ("Printed: " + result) if result else "Silence."})
"""


def bash(script):
    return Call("bash_action", {"script": script})


@pytest.mark.parametrize(
    ("reply", "call"),
    [
        ("Think: hm\n\nAct: bash\n\n```bash\nls\n```", bash("ls")),
        ("```bash\na\n```\nAct: BASH please\n```bash\nb\n```", bash("a\n\nb")),
        ("Act: bash\n```sh\nls\n```", bash("")),
        ("Act: bash\r\n```bash\r\nls\r\n```", bash("")),
        ("Act:\n\n Finished", Call("finish_action", {})),
        ("Act: finish\nAct: answer( f(x) ) done", Call("answer_action", {"answer": " f(x) "})),
        ("Act: finish\nAct: answer(two\nlines)", Call("finish_action", {})),
    ],
)
def test_paper_grammar(reply, call):
    assert read_reply(reply) == call


@pytest.mark.parametrize("reply", ["", "act: finish", "**Act:** finish", "Act: answer: 5", "Act:" + "\n" * 2_000_000])
def test_replies_that_the_paper_cannot_read(reply):
    with pytest.raises(Rejected) as caught:
        read_reply(reply)
    assert caught.value.kind == "invalid_action"


def test_many_open_fences_are_read_in_one_pass():
    assert read_reply("Act: bash\n" + "x```bash\n" * 200_000) == bash("")


@given(st.lists(st.sampled_from(["Act:", " ", "\n", "bash", "answer", "finish", "(", ")", "```", "x"])).map("".join))
def test_any_reply_is_a_call_or_a_rejection(reply):
    try:
        assert read_reply(reply).name in ("bash_action", "answer_action", "finish_action")
    except Rejected as rejection:
        assert rejection.kind == "invalid_action"


def install_prompts(text, folder, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(folder))
    PROMPT_FILE.location.parent.mkdir(parents=True)
    PROMPT_FILE.location.write_text(text)


def test_upstream_messages_put_the_episode_in_upstreams_words(env, tmp_path, monkeypatch):
    install_prompts(STAND_IN, tmp_path, monkeypatch)
    chat = [{"role": "user", "content": env.reset(seed=0)[0]}]
    for script in ("true", "printf %0801d 0"):
        reply = env.unwrapped.write(bash(script))
        chat += [{"role": "assistant", "content": reply}, {"role": "user", "content": env.step(reply)[0]}]
    assert [(message["role"], message["content"]) for message in env.unwrapped.upstream_messages(chat)] == [
        ("user", "RULES. First: sample question"),
        ("assistant", "sample reply"),
        ("user", "The next one: " + env.unwrapped.task.description),
        ("assistant", chat[1]["content"]),
        ("user", "Silence."),
        ("assistant", chat[3]["content"]),
        ("user", "Printed: " + "0" * 780 + " (cut)"),
    ]


def test_another_file_in_place_of_the_prompts_is_named(env, tmp_path, monkeypatch):
    install_prompts("ONE_SHOT = []", tmp_path, monkeypatch)
    env.reset(seed=0)
    with pytest.raises(SetupError, match="not upstream's file"):
        env.unwrapped.upstream_messages([])


def test_under_the_papers_rules_an_unreadable_reply_ends_the_episode(make):
    env = make(rules="paper")
    env.reset(seed=0)
    _, _, terminated, _, info = env.step("**Act:** finish")
    assert terminated and info["finish_reason"] == "invalid_action"
