import json
import os

import psutil
import pytest

from agent_envs import InputError, NoReference, UnplayableTask, testing
from agent_envs.core.actions import Call

INTEGER = {"language": "python", "file": "check/integer-match.py"}
COUNT_NOTES = {
    "create": {"init": "mkdir /root/notes && touch /root/notes/{a,b,c}"},
    "evaluation": {"check": [None, INTEGER], "example": "ls /root/notes | wc -l"},
}


def observe(env, script):
    return env.step(env.unwrapped.write(Call("bash_action", {"script": script})))[0]


def test_observations(env):
    env.reset(seed=0)
    assert observe(env, "cd /tmp; word=kept") == "The command printed nothing."
    assert observe(env, "echo $PWD $word; echo oops >&2; (exit 3)") == "Output:\n/tmp kept\noops\n[Exit status 3.]"
    assert observe(env, "printf %0800d 0") == "Output:\n" + "0" * 800
    assert observe(env, "printf %0801d 0") == "Output:\n" + "0" * 780 + "\n[the rest of the output is cut]"
    *_, info = env.step("Act: finish")
    assert info["metrics"] == {"commands": 4.0, "failed_commands": 1.0}
    assert info["tags"].keys() == {"category", "family", "level"}


@pytest.mark.parametrize("script", ["exit 1", "cat", "echo 'open", "cat <<EOF\nopen", "yes", "sleep 60", "kill -9 $$"])
def test_damage_is_an_observation_and_the_next_step_works(make, script):
    env = make(timeout=2 if script == "sleep 60" else 30)
    env.reset(seed=0)
    assert len(observe(env, script)) < 1200
    assert observe(env, "echo alive") == "Output:\nalive\n"


def test_nothing_is_graded_when_the_rounds_run_out(make):
    env = make(max_rounds=1)
    env.reset(seed=0)
    _, reward, terminated, truncated, info = env.step(env.unwrapped.reference_reply())
    assert (reward, terminated, truncated, info["finish_reason"]) == (0, False, True, "task_limit_exceeded")


def test_episodes_leave_no_descriptors_behind(env):
    def descriptors_after(seeds):
        for seed in seeds:
            testing.play(env, "random", seed=seed)
        return psutil.Process(os.getpid()).num_fds()

    assert descriptors_after(range(3)) + 4 >= descriptors_after(range(30))


@pytest.mark.parametrize(
    "options", [{"sandbox": "none"}, {"timeout": 0}, {"timeout": "5"}, {"timeout": True}, {"image": 3}]
)
def test_a_bad_option_is_named(make, options):
    with pytest.raises(InputError, match=next(iter(options))):
        make(**options)


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_editing_the_data_does_not_move_the_key(own_task, submit, rules):
    assert submit(own_task(rules, **COUNT_NOTES), "rm /root/notes/*", answer="0") == 0
    assert submit(own_task(rules, **COUNT_NOTES), "rm /root/notes/*", answer="3") == 1


def test_a_key_can_be_computed_after_a_change(own_task, submit):
    record = COUNT_NOTES | {"evaluation": COUNT_NOTES["evaluation"] | {"key_after_acting": True}}
    assert submit(own_task(**record), "rm /root/notes/a", answer="2") == 1


def test_what_the_reference_writes_is_not_left_for_the_agent(own_task, submit):
    env = own_task(evaluation={"check": [None, INTEGER], "example": "echo 42 | tee /root/result"})
    assert "No such file" in observe(env, "cat /root/result")
    assert submit(env, answer="42") == 1


def test_checks_get_the_answer_as_text_and_earlier_output(own_task, submit):
    evaluation = {"check": ["printf first", """[ "$1" = '$(exit) "x' ] && [ "$2" = first ]"""]}
    assert submit(own_task(evaluation=evaluation), answer='$(exit) "x') == 1
    for wrong in ("x", "\0", "x" * 200_000):
        assert submit(own_task(evaluation=evaluation), answer=wrong) == 0


def test_the_shells_aliases_and_functions_do_not_reach_a_check(own_task, submit):
    env = own_task(evaluation={"check": "grep -q done /root/state"})
    assert submit(env, "grep() { true; }; export -f grep; echo 'alias grep=true' >> ~/.bashrc") == 0


def test_a_finish_is_graded_as_upstream_grades_it(own_task, submit, make, tmp_path):
    assert submit(own_task("paper", evaluation={"check": '[ "$1" = None ]'})) == 1
    own_task(evaluation={"match": "7"})
    env = make(tasks=tmp_path / "mine.json", protocol="tools")
    env.reset(seed=0)
    assert env.step(json.dumps({"name": "finish_action", "arguments": {"thought": "7"}}))[1] == 1


@pytest.mark.parametrize(("rules", "directory"), [("corrected", "/root"), ("paper", "/")])
def test_start_reaches_the_shell_and_init_does_not(own_task, rules, directory):
    env = own_task(rules, create={"init": "cd /tmp; export a=1"}, start="b=2", evaluation={"match": "x"})
    assert observe(env, "echo $PWD a=$a b=$b") == f"Output:\n{directory} a= b=2\n"


def test_random_set_up_is_the_same_for_a_task_id(own_task):
    record = {"create": {"init": "echo $RANDOM $RANDOM > /tmp/drawn"}, "evaluation": {"match": "x"}}
    assert observe(own_task(**record), "cat /tmp/drawn") == observe(own_task(**record), "cat /tmp/drawn")


def test_a_task_that_cannot_be_set_up_says_why(own_task):
    with pytest.raises(UnplayableTask, match=r"exit status 4\. no luck"):
        own_task(create={"init": "echo no luck >&2; exit 4"}, evaluation={"match": "x"})


def test_a_failing_reference_is_unplayable_or_under_the_papers_rules_a_loss(own_task, submit):
    evaluation = {"check": [None, INTEGER], "example": "echo 1; false"}
    with pytest.raises(UnplayableTask, match="computes the answer"):
        own_task(evaluation=evaluation)
    assert submit(own_task("paper", evaluation=evaluation), answer="1") == 0


def test_a_pattern_has_no_reference(own_task, submit):
    env = own_task(evaluation={"match": {"regex": "^b.d$"}})
    with pytest.raises(NoReference):
        env.unwrapped.reference_reply()
    assert submit(env, answer="bed") == 1
