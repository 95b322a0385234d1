"""Generated questions have the answers that their prompts imply, and the release's shortcuts fail on them."""

import json
import re
from collections import Counter
from functools import cache
from itertools import combinations
from statistics import fmean

import pytest

from agent_envs import InputError
from agent_envs.envs.cordis import Component, Op, Outcomes, State, System, dispose, swap
from agent_envs.envs.cordis.questions.env import QuestionsEnv
from agent_envs.envs.cordis.questions.question import TASK_TYPES


@cache
def questions(count=60, **options):
    env = QuestionsEnv(**options)
    return [env.reset(seed=seed) and env.task for seed in range(count)]


def conditions(prompt):
    found = re.findall(r"^(c\d+): \(?(.*?)\)? ([=!])= \(?(.*?)\)?$", prompt, re.MULTILINE)
    return [
        (label, slots.split(", "), sign == "=", tuple(json.loads(f"[{values}]")))
        for label, slots, sign, values in found
    ]


def asked(prompt):
    """The cells or slots on the line of the question."""
    return re.findall(r"\b[a-z]+\d+", prompt.split("\n")[-2])


def read_step(text):
    if cells := re.fullmatch(r"swap\((\w+), (\w+)\)", text):
        return swap(*cells.groups())
    cell, sign, value, other = re.fullmatch(r"(\w+) ([+*])= (\d+)\*?(\w*)", text).groups()
    return Op("shear" if other else "add" if sign == "+" else "scale", cell, int(value), other)


def formal_answer(prompt, family):
    components = []
    for name, text in re.findall(r"^- (\w+): (.*)", prompt, re.MULTILINE):
        parts = dict(part.split(" ", 1) for part in text.split("; "))
        effect = tuple(read_step(step) for step in parts.get("effect", "").split(", then ") if step)
        components.append(
            Component(name, *(tuple(parts.get(key, "").split()) for key in ("needs", "provides")), effect)
        )
    cells = {cell: int(value) for cell, value in re.findall(r"(x\d+)=(\d+)", prompt)}
    state = State.given(System(components, cells, int(re.search(r"modulo (\d+)", prompt)[1])))
    disabled = re.search(r"(\w+) is now disabled", prompt)[1]
    if family == "localization":
        return sorted(state.cone(disabled))
    if family == "schedule_prediction":
        order = re.findall(r"[a-z]+\d+", prompt.split("\n")[-3])
        assert state.system.stop_order(state.system.members(order), order) == [
            state.system.index[each] for each in order
        ]
        return [state.after(dispose(disabled), order).values[cell] for cell in asked(prompt)]
    outcomes = Outcomes(state, disabled)
    if family == "outcome_count":
        return outcomes.count
    return sorted(
        label for label, slots, equal, values in conditions(prompt) if (values in outcomes.reachable(slots)) == equal
    )


class Program:
    """A native prompt, run without the library's semantics."""

    def __init__(self, prompt):
        self.initial = {slot: int(value) for slot, value in re.findall(r"(\w+): (\d{5,})", prompt)}
        self.orders = [line.split(", ") for line in re.findall(r"^order \d+: (.*)", prompt, re.MULTILINE)]
        self.running, self.found, self.writers = dict(self.initial), {}, {}
        for name, slot, value in re.findall(r"use\('(\w+)', '\w+', '(\w+)', (\d+)", prompt):
            self.found[name] = slot, self.running[slot]
            self.running[slot] = int(value)
            if name in self.orders[0]:
                self.writers.setdefault(slot, []).append(name)

    def finals(self, plan=()):
        orders = ([*sorted(plan), *(name for name in order if name not in plan)] for order in self.orders)
        return [self.running | dict(map(self.found.get, order)) for order in orders]


def native_answer(prompt, family):
    program = Program(prompt)
    finals = program.finals()
    values = {slot: {(final[slot],) for final in finals} for slot in program.initial}
    if family == "localization":
        return sorted(slot for slot in values if len(values[slot]) > 1)
    if family == "schedule_prediction":
        number = int(re.search(r"order (\d+)", prompt.split("\n")[-3])[1])
        return [finals[number - 1][slot] for slot in asked(prompt)]
    if family == "outcome_count":
        return len({tuple(final.values()) for final in finals})
    if family == "reconfiguration":
        plan = []
        for slot, names in program.writers.items():
            plans = (each for size in range(len(names)) for each in combinations(names, size))
            plan += next(
                each for each in plans if {final[slot] for final in program.finals(each)} == {program.initial[slot]}
            )
        return sorted(plan)
    return [label for label, (slot,), equal, value in conditions(prompt) if (value in values[slot]) == equal]


@pytest.mark.parametrize("task_type", TASK_TYPES)
def test_answers_follow_from_the_prompts(task_type):
    setting, family = TASK_TYPES[task_type]
    sample = questions(family=task_type)[:25] + questions(5, family=task_type, split="generated-test")
    for question in sample + questions(1, family=task_type, size=48):
        assert (formal_answer if setting == "formal" else native_answer)(question.prompt, family) == question.gold


def labels_where(test):
    def strategy(prompt):
        program = Program(prompt)
        return [label for label, (slot,), equal, (value,) in conditions(prompt) if test(program, slot, value) == equal]

    return strategy


def every_label(prompt):
    return [label for label, *_ in conditions(prompt)]


def later_writers(prompt):
    return sorted(name for names in Program(prompt).writers.values() for name in names[1:])


def every_name(prompt):
    return sorted(re.findall(r"^- (\w+):", prompt, re.MULTILINE))


NOT_THE_NEWEST_VALUE = labels_where(lambda program, slot, value: value != program.running[slot])
ONLY_INITIAL_VALUES = labels_where(lambda program, slot, value: value == program.initial[slot])


@pytest.mark.parametrize(
    ("task_type", "strategy", "ceiling"),
    [
        ("cordis_order_sensitive_slots", lambda prompt: sorted(Program(prompt).writers), 0.35),
        ("cordis_reachable_conditions", NOT_THE_NEWEST_VALUE, 0.35),
        ("cordis_guaranteed_conditions", NOT_THE_NEWEST_VALUE, 0.35),
        ("cordis_reachable_conditions", ONLY_INITIAL_VALUES, 0.35),
        ("cordis_guaranteed_conditions", ONLY_INITIAL_VALUES, 0.35),
        ("cordis_reconfiguration_set", later_writers, 0),
        ("cordis_reconfiguration_set", lambda prompt: [names[-1] for names in Program(prompt).writers.values()], 0.05),
        ("cordis_schedule_prediction", lambda prompt: [Program(prompt).initial[slot] for slot in asked(prompt)], 0.4),
        ("formal_schedule_prediction", lambda prompt: [0] * len(asked(prompt)), 0.2),
        ("formal_withdrawal_cone", every_name, 0.3),
        ("formal_withdrawal_cone", lambda prompt: every_name(prompt)[: len(every_name(prompt)) // 3], 0.25),
        *((task_type, every_label, 0.35) for task_type in TASK_TYPES if task_type.endswith("conditions")),
    ],
)
def test_shortcuts_fail(task_type, strategy, ceiling):
    scores = [question.grade(strategy(question.prompt))[0] for question in questions(family=task_type)]
    assert fmean(scores) <= ceiling and scores.count(1) <= 0.05 * len(scores)


def test_no_constant_answer_wins():
    golds = Counter(json.dumps(question.gold) for question in questions(300, level=1))
    assert golds.most_common(1)[0][1] <= 15 and "[]" not in golds


def test_two_schedules():
    sample = questions(10, two_schedules=True, size=24)
    assert {question.family for question in sample} == {"guaranteed_conditions", "reachable_conditions"}
    for question in sample:
        assert len(Program(question.prompt).orders) == 2
        assert native_answer(question.prompt, question.family) == question.gold


def test_the_largest_size():
    assert all(questions(1, family=task_type, size=256)[0].gold for task_type in TASK_TYPES)


def test_held_out_names():
    def stems(sample):
        return {stem for question in sample for stem in re.findall(r"\b([a-z]{2,})\d+", question.prompt)}

    assert not stems(questions()) & stems(questions(split="generated-test"))


@pytest.mark.parametrize(
    "options",
    [
        {"size": 1},
        {"size": 257},
        {"family": "cone"},
        {"family": "reconfiguration", "setting": "formal"},
        {"two_schedules": True, "family": "localization"},
        {"two_schedules": True, "split": "test"},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        QuestionsEnv(**options)
