"""The closed forms and searches against trying every order."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_envs import InputError
from agent_envs.envs.cordis import (
    Component,
    Forecast,
    ListedOrders,
    Outcomes,
    State,
    System,
    add,
    dispose,
    replace,
    restart,
    scale,
    shear,
    swap,
    write,
)

SLOTS = ("a", "b", "c", "d")
WRITES = st.builds(write, st.sampled_from(SLOTS[:2]), st.integers(10, 99))
PAIRS = st.sampled_from([("a", "b"), ("b", "a"), ("c", "d"), ("d", "c")])
ARITHMETIC = st.one_of(
    st.builds(add, st.sampled_from(SLOTS), st.integers(1, 6)),
    st.builds(scale, st.sampled_from(SLOTS), st.integers(2, 6)),
    PAIRS.map(lambda pair: shear(pair[0], 3, pair[1])),
    PAIRS.map(lambda pair: swap(*pair)),
)


@st.composite
def systems(draw, ops, count):
    components = [Component("p0", provides=("p0",))]
    for number in range(1, count):
        requires = draw(st.sets(st.sampled_from([each.name for each in components]), min_size=1, max_size=2))
        effect = tuple(draw(st.lists(ops, min_size=1, max_size=2)))
        cleanup = draw(st.sampled_from(["restore", "restore", "restore", "reset", "throw"]))
        components.append(Component(f"p{number}", tuple(sorted(requires)), (f"p{number}",), effect, cleanup))
    return System(components, dict(zip(SLOTS, (1, 2, 3, 5), strict=True)), modulus=7)


def under_every_order(state, change):
    return [state.after(change, order) for order in permutations(sorted(state.cone(change.name) - {change.name}))]


@settings(max_examples=60)
@given(systems(ARITHMETIC | WRITES, 6))
def test_outcomes_are_those_of_all_orders(system):
    state = State.start(system)
    finals = {tuple(final.values.values()) for final in under_every_order(state, dispose("p0"))}
    outcomes = Outcomes(state, "p0")
    assert outcomes.reachable(SLOTS) == finals
    assert outcomes.reachable(["c", "a"]) == {(final[2], final[0]) for final in finals}
    assert outcomes.count == len(finals)


@settings(max_examples=60)
@given(systems(WRITES, 5), st.data())
def test_forecast_is_exact_over_several_changes(system, data):
    forecast, states = Forecast.start(system), [State.start(system)]
    for verb in (restart, data.draw(st.sampled_from([restart, dispose])), dispose):
        if not forecast.active:
            break
        change = verb(data.draw(st.sampled_from(sorted(forecast.active))))
        forecast = forecast.after(change)
        finals = [final for state in states for final in under_every_order(state, change)]
        states = list({repr((final.values, final.remembered)): final for final in finals}.values())
        assert forecast.values == {slot: {state.values[slot] for state in states} for slot in SLOTS}


@given(systems(ARITHMETIC, 5))
def test_stopping_in_reverse_undoes_everything(system):
    system = System([each._replace(cleanup="restore") for each in system.components], system.defaults, 7)
    assert State.start(system).after(dispose("p0")).values == system.defaults


def test_groups_that_wait_for_each_other_are_not_independent():
    components = [
        Component("root", provides=("r",)),
        Component("a1", ("r",), ("a1",), (write("a", 1),)),
        Component("b1", ("r",), ("b1",), (write("b", 1),)),
        Component("a2", ("b1",), effect=(write("a", 2),)),
        Component("b2", ("a1",), effect=(write("b", 2),)),
    ]
    outcomes = Outcomes(State.start(System(components, {"a": 0, "b": 0})), "root")
    assert outcomes.reachable(["a", "b"]) == {(0, 0), (0, 1), (1, 0)}


def test_the_number_of_orders_does_not_matter():
    leaves = [Component(f"p{n}", ("r",), effect=(write(f"s{n // 3}", n),)) for n in range(300)]
    system = System([Component("root", provides=("r",)), *leaves], {f"s{n}": -1 for n in range(100)})
    assert Outcomes(State.start(system), "root").count == 3**100


def test_replacement():
    components = [
        Component("user", ("sql",), effect=(write("mode", 2),)),
        Component("db", provides=("sql",), effect=(write("mode", 1),), cleanup="throw"),
        Component("next", provides=("sql",), replaces="db"),
        Component("broken", provides=("sql",), replaces="db", fails=True),
    ]
    state = State.start(System(components, {"mode": 0}))
    assert state.active == {"db", "user"}
    replaced = state.after(replace("db", "next"))
    assert replaced.active == {"next", "user"}
    assert replaced.after(dispose("user")).values == {"mode": 1}, "the stale value is remembered afresh"
    assert state.after(replace("db", "broken")).active == set()


def test_cycles_and_missing_services_never_start():
    components = [
        Component("a", ("y",), ("x",)),
        Component("b", ("x",), ("y",)),
        Component("c", ("z",)),
        Component("d"),
    ]
    assert State.start(System(components, {})).active == {"d"}


@pytest.mark.parametrize(
    ("components", "message"),
    [
        ([Component("a"), Component("a")], "same name"),
        ([Component("a", provides=("s",)), Component("b", provides=("s",))], "several providers"),
        ([Component("a", effect=(write("nowhere", 1),))], "no default"),
        ([Component("a", effect=(scale("x", 2),))], "no inverse"),
        ([Component("a", cleanup="undo")], "restore, reset or throw"),
        ([Component("a", replaces="b")], "no plugin 'b'"),
        ([Component("a"), Component("b", provides=("s",), replaces="a")], "provides a service"),
    ],
)
def test_bad_systems(components, message):
    with pytest.raises(InputError, match=message):
        System(components, {"x": 1}, modulus=4)


def test_bad_questions():
    components = [Component("a", provides=("s",)), Component("b", ("s",), effect=(write("x", 1),), cleanup="reset")]
    state = State.start(System(components, {"x": 0}))
    with pytest.raises(InputError, match="not running"):
        state.after(dispose("a")).after(restart("b"))
    with pytest.raises(InputError, match="not a spare"):
        state.after(replace("a", "b"))
    with pytest.raises(InputError, match="flat system"):
        ListedOrders(state, "a", [["b"]]).check([])
    with pytest.raises(InputError, match="Use Outcomes"):
        Forecast.start(System([Component("a", effect=(add("x", 1),))], {"x": 0}, modulus=5))
