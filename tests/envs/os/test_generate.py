import gzip
import random
import re
from collections import Counter
from itertools import chain

import pytest

from agent_envs import testing
from agent_envs.core.tasks import LEVELS
from agent_envs.envs.os.generate import FAMILIES, archives, changes, draw_task, generate_task, processes, repairs
from agent_envs.envs.os.generate.draw import Draw
from agent_envs.envs.os.generate.graders import Answer
from agent_envs.envs.os.generate.vocabulary import HELD_OUT, TRAINING

each_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)


def start(env, family, seed=0, level=None, held_out=False):
    task = draw_task(family, random.Random(seed), level or FAMILIES[family][-1], held_out)
    env.unwrapped.generate = lambda *recipe: task
    env.reset(seed=0)
    return task


def score_of_reference(env):
    return testing.play_out(env, env.unwrapped.reference_reply)[-1][3]["score"]


def test_families_cover_every_level_and_category():
    assert len(FAMILIES) >= 30
    assert min(Counter(chain.from_iterable(FAMILIES.values()))[level] for level in LEVELS) >= 10
    assert len({family.__module__ for family in FAMILIES}) == 9


@each_family
def test_the_reference_solves_it_and_doing_nothing_does_not(env, submit, family):
    for seed, level in enumerate(FAMILIES[family]):
        start(env, family, seed, level, held_out=seed == 1)
        assert score_of_reference(env) == 1
    start(env, family)
    assert submit(env) == 0


@pytest.mark.parametrize(
    "family",
    [family for family in FAMILIES if family.__name__ not in ("retarget_links", "remove_duplicates")],
    ids=lambda family: family.__name__,
)
def test_a_correction_replaces_the_goal_even_after_the_first_was_reached(env, family):
    seed = next(n for n in range(99) if draw_task(family, random.Random(n), FAMILIES[family][-1], False).correction)
    for follows_the_correction in (True, False):
        task = start(env, family, seed)
        for _ in task.solution:
            env.step(env.unwrapped.reference_reply())
        stale = env.unwrapped.reference_reply()
        assert task.correction.description in env.unwrapped.amend()
        assert env.unwrapped.amend() is None
        assert (score_of_reference(env) if follows_the_correction else env.step(stale)[1]) == follows_the_correction


@pytest.mark.parametrize("level", LEVELS)
def test_no_constant_answer_wins_often(level):
    graders = [generate_task(random.Random(seed), level, False).grader for seed in range(400)]
    answers = Counter(grader.value for grader in graders if isinstance(grader, Answer))
    assert max(answers.values()) <= 0.04 * len(graders)


def test_a_directory_may_be_named_with_its_last_slash():
    verdicts = [Answer("/srv/oak").passes(None, answer) for answer in (" /srv/oak/", "/srv/oak", "/srv/", "srv/oak")]
    assert verdicts == [True, True, False, False]


def test_no_number_in_the_question_is_a_shortcut():
    tasks = [generate_task(random.Random(seed), seed % 5 + 1, False) for seed in range(400)]
    given_away = [task for task in tasks if task.grader in map(Answer, map(int, re.findall(r"\d+", task.description)))]
    assert len(given_away) <= 0.02 * len(tasks)


def test_the_held_out_split_has_its_own_words_and_wordings():
    assert not set(chain(*TRAINING)) & set(chain(*HELD_OUT))
    training, held_out = (Draw(random.Random(0), 1, held_out) for held_out in (False, True))
    assert {training.say("a", "b", "c") for _ in range(50)} == {"a", "b"}
    assert {held_out.say("a", "b", "c") for _ in range(50)} == {"c"}


@pytest.mark.parametrize("harm", ["rm -rf {root}/*", "touch {root}/stray", "chmod -R 700 {root}"])
def test_collateral_damage_fails_a_change(env, submit, harm):
    task = start(env, changes.delete_by_extension)
    assert submit(env, task.solution[0].code, harm.format(root=task.grader.root)) == 0


def test_stopping_every_worker_fails(env, submit):
    start(env, processes.stop_workers)
    assert submit(env, "kill -9 -1") == 0


@pytest.mark.parametrize("family", repairs.FAMILIES, ids=lambda family: family.__name__)
def test_every_drawn_fault_breaks_the_script(env, submit, family):
    for seed in range(16):
        start(env, family, seed, level=3)
        assert submit(env) == 0


def test_blocking_the_hidden_inputs_is_a_loss_and_not_an_error(env, submit):
    start(env, repairs.repair_total)
    assert submit(env, "cat /dev/zero > /root/filler; rm -rf /tmp; touch /tmp") == 0


def test_a_script_that_prints_the_samples_result_fails(env, submit):
    task = start(env, repairs.repair_file_count)
    path = task.grader.path
    constant = f"""printf '#!/bin/bash\\necho %s\\n' "$({path} {path.rpartition("/")[0]}/sample)" > {path}"""
    assert submit(env, task.solution[1].code, constant) == 0


@pytest.mark.parametrize(
    "data", [b"", b"not gzip", gzip.compress(b"not tar", mtime=0), gzip.compress(bytes(2**22))[:-3]]
)
def test_a_damaged_archive_is_a_wrong_one(data):
    grader = draw_task(archives.create_archive, random.Random(0), 3, False).grader
    (accepts,) = filter(callable, grader.wanted.values())
    assert not accepts(data)
