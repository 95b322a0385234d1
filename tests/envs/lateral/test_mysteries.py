"""Generated mysteries and the rule-based host."""

import random
import re
from pathlib import Path
from statistics import fmean

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_envs import testing
from agent_envs.envs.lateral.mysteries.mystery import Hero, Mystery, plots
from agent_envs.envs.lateral.mysteries.questions import find_guess, read_words

ID = "agentbench/LateralThinking-v0"
#: Greta's thief was a chimpanzee, it took a calculator, and she met her brother-in-law.
ROBBERY = {"task_id": "generated-L1-0"}
NOT_UNDERSTOOD = "I do not understand"


def answer(question):
    env = gym.make(ID)
    env.reset(options=ROBBERY)
    return env.step(question)


@pytest.mark.parametrize(
    ("question", "reply", "reward"),
    [
        ("Was the thief a chimpanzee?", "Yes.", 1 / 3),
        ("Interesting. Could the robber have been a chimp? That would fit.", "Yes.", 1 / 3),
        ("The thief stole a calculator.", "Yes.", 1 / 3),
        ("Was it her brother-in-law that she ran into?", "Yes.", 1 / 3),
        ("Key point 1: So, would the thief be a chimp?", "Yes.", 1 / 3),
        ("The thief was a chimp, wasn't it?", "Yes.", 1 / 3),
        ('Does the thief belong to the "primate" category?', "Yes.", 0),
        ("Can you tell me whether this animal lays eggs?", "No.", 0),
        ("Was the thief a monkey?", NOT_UNDERSTOOD, 0),
        ("Did she meet her brother?", "No.", 0),
        ("Was the thief some kind of primate?", "Yes.", 0),
        ("Was the thief not a bird?", "Yes.", 0),
        ("The thief wasn't a primate?", "No.", 0),
        ("Was the thief a person?", "No.", 0),
        ("Was the place where the chase ended an orchard?", "Yes.", 0),
        ("Was it raining?", "Irrelevant.", 0),
        ("Wasn't the thief a chimpanzee?", NOT_UNDERSTOOD, 0),
        ("Was the thief a dog or a chimpanzee?", NOT_UNDERSTOOD, 0),
        ("Was the thief a dog, chimpanzee, fox?", NOT_UNDERSTOOD, 0),
        ("Was the thief a chimpanzee and the stolen thing a calculator?", NOT_UNDERSTOOD, 0),
        ("Was Greta a chimpanzee?", NOT_UNDERSTOOD, 0),
        ("Was the thief afraid of a chimpanzee?", NOT_UNDERSTOOD, 0),
        ("Was a person involved?", NOT_UNDERSTOOD, 0),
    ],
)
def test_answers(question, reply, reward):
    observation, earned, *_, info = answer(question)
    assert observation.startswith(reply) and earned == pytest.approx(reward) and not info["rejected"]


def test_freely_worded_questions(monkeypatch):
    """The questions are model-labelled, by a model that had seen the stories and not the host."""
    monkeypatch.syspath_prepend(Path(__file__).parents[3])
    from benchmarks.lateral import free_questions

    assert free_questions() == {"right": 114, "wrong": 0, "not understood": 86}


@pytest.mark.parametrize("plot", plots(), ids=lambda plot: plot.name)
def test_every_listed_form_means_what_it_says(plot):
    mystery = Mystery(plot, Hero("Omar", "he", "him", "his"), ())
    for role in plot.roles:
        terms = (*role.topic.answers, *role.topic.categories)
        for term in terms[plots().index(plot) % 3 :: 3]:  # Plots share their topics, so each takes a third.
            questions = {mystery.question(role, term): False}
            questions |= {f"Was {mystery.subject(role)} {name}?": False for name in term.names}
            questions[f"Was {mystery.subject(role)} not {mystery.phrase(role, term)}?"] = True
            for question, negated in questions.items():
                assert find_guess(read_words(question, mystery.hero), mystery) == (role, term, negated), question


@pytest.mark.parametrize("plot", plots(), ids=lambda plot: plot.name)
def test_every_rewording_asks_about_its_own_fact(plot):
    mystery = Mystery(plot, Hero("Omar", "he", "him", "his"), ())
    for role in plot.roles:
        term = role.topic.answers[0]
        for form in (*role.forms, *(f"{alias} X" for alias in role.aliases)):
            question = form.replace("HERO", "Omar").replace("X", term.name)
            assert find_guess(read_words(question, mystery.hero), mystery) == (role, term, False), question


@settings(deadline=None)
@given(st.text())
def test_any_text_earns_nothing(text):
    assert answer(text)[1] == 0


def test_rewording_does_not_raise_the_metrics():
    env = gym.make(ID)
    env.reset(options=ROBBERY)
    for question in ("Was the thief a primate?", "Was the robber a primate?", "Was the thief a mammal?"):
        assert env.step(question)[0] == "Yes."
    assert env.step("Action: give_up")[4]["metrics"]["single_game_accuracy"] == 1 / 25


def test_the_reference_solves_the_held_out_plots_which_training_lacks():
    def play_all(split, task_ids):
        env = gym.make(ID, split=split)
        infos = [testing.play(env, options={"task_id": task_id})[-1][3] for task_id in task_ids]
        assert all(info["success"] for info in infos)
        return {info["tags"]["family"] for info in infos}

    held_out = play_all("generated-test", gym.make(ID, split="generated-test").unwrapped.task_ids)
    trained = play_all("generated", [f"generated-L{number % 5 + 1}-{number}" for number in range(200)])
    assert not held_out & trained and len(held_out | trained) == len(plots())


def read_key_points(observation):
    """Each form in the first observation, with the answers that each of its terms covers."""
    for form, listing in re.findall(r'Key point \d: "(.*)"((?:\n- .*)+)', observation):
        terms = {}
        for category, members in re.findall(r"- (?:an? )?(.*): (.*)", listing):
            terms[category] = set().union(*(terms.setdefault(member, {member}) for member in members.split(", ")))
        yield form, terms


def narrow_down(terms, candidates):
    return min(terms, key=lambda term: (abs(2 * len(terms[term] & candidates) - len(candidates)), len(terms[term])))


def enumerate_blindly(terms, candidates):
    return min(candidates)


def score(strategy, seed):
    env = gym.make(ID)
    observation, _ = env.reset(seed=seed)
    for form, terms in read_key_points(observation):
        candidates, reward = set().union(*terms.values()), 0
        while not reward and env.unwrapped.running:
            term = min(candidates) if len(candidates) == 1 else strategy(terms, candidates)
            said, reward, *_ = env.step(form.replace("X", term))
            assert not said.startswith(NOT_UNDERSTOOD)
            candidates = candidates & terms[term] if said.startswith("Yes") else candidates - terms[term]
    return env.unwrapped.score


def test_narrowing_down_from_the_observation_beats_enumeration():
    assert fmean(score(narrow_down, seed) for seed in range(100)) > 0.9
    assert fmean(score(enumerate_blindly, seed) for seed in range(100)) < 0.35


def test_random_questions_in_the_listed_forms_score_little():
    env, rng, scores = gym.make(ID), random.Random(0), []
    for seed in range(1000):
        questions = [form.replace("X", t) for form, terms in read_key_points(env.reset(seed=seed)[0]) for t in terms]
        rng.shuffle(questions)
        scores.append(testing.play_out(env, questions.pop)[-1][3]["score"])
    assert fmean(scores) <= 0.15


def test_a_model_can_host_a_generated_mystery(literal_host):
    transcript = testing.play(gym.make(ID, host=literal_host), seed=0)
    assert "Key point 1" not in transcript[0][1] and transcript[-1][3]["success"]
