import pytest

from agent_envs import SetupError, testing

INTEGER = {"language": "python", "file": "check/integer-match.py"}
NEED_THE_IMAGE = [
    {
        "create": {"init": "touch /srv/a; chown nobody /srv/a; touch /srv/b"},
        "evaluation": {"check": [None, INTEGER], "example": "find /srv -user nobody | wc -l"},
    },
    {"start": "mkdir /usr/stock", "evaluation": {"check": [None, INTEGER], "example": "ls -d /usr/stock | wc -l"}},
    {"evaluation": {"check": "hello", "example": "ln -s /bin/true /usr/local/bin/hello"}},
]


@pytest.fixture
def without_image(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path))


@pytest.mark.parametrize("record", [*NEED_THE_IMAGE, {"evaluation": {"check": "to-be-installed"}}])
def test_a_task_that_would_be_graded_wrongly_asks_for_the_image(own_task, without_image, record):
    with pytest.raises(SetupError, match=r"mine-00000 needs the full image .* `agent-envs image build`"):
        own_task(**record)


@pytest.mark.parametrize("record", NEED_THE_IMAGE)
def test_it_plays_on_the_image(own_task, with_image, record):
    assert testing.play(own_task(**record), seed=0)[-1][3]["success"]


def test_the_rehearsal_leaves_nothing_behind(own_task, without_image, submit):
    assert submit(own_task(evaluation={"check": "test -e /root/made", "example": "touch /root/made"})) == 0
