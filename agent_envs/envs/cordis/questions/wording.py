"""The words of generated questions. The last wording of each is kept for the held-out split."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from agent_envs.envs.cordis.components import Component, Op
from agent_envs.envs.cordis.listed import ListedOrders
from agent_envs.envs.cordis.questions.question import (
    COUNT,
    FORMAL,
    GUARANTEED,
    LOCALIZATION,
    NATIVE,
    PREDICTION,
    REACHABLE,
    RECONFIGURATION,
)

INTRODUCTION = "Answer one question about what happens when part of a running plugin system is torn down."

_FORMAL_RULES = """\
Every component below is running, and its effect is already part of the cells' values. Arithmetic is modulo {modulus}.
When a component is disabled it must stop, and so must all that need one of its services, directly or not.
They stop one at a time, in any order in which no component stops before one that needs it. Those are the legal orders.
On stopping, a component undoes its effect: it applies the inverse of each step, starting from the last step."""

_NATIVE_PROGRAM = """\
This program has run on Cordis 4. Disposing of a plugin also stops those that inject its service. Their cleanups \
overlap, and `turn(name)` holds each one back so that they finish in a chosen order.

```js
const root = new Context()
const slots = {{ {slots} }}
const serve = (name, service) => root.plugin({{ name, apply: (ctx) => void ctx.provide(service, {{}}) }})
const use = (name, service, slot, value) => root.plugin({{ name, inject: [service], apply(ctx) {{
  ctx.effect(() => {{
    const found = slots[slot]
    slots[slot] = value
    return async () => {{ await turn(name); slots[slot] = found }}
  }})
}} }})

{calls}
```

{provider} is now disposed of. Only these listed orders of finishing can occur:
{orders}"""

_GUARANTEED = (
    "{items}\nWhich of these conditions hold at the end of every {orders} order?",
    "{items}\nSelect each condition that no {orders} order can leave false.",
    "{items}\nWhich conditions are certain to be true afterwards, whichever {orders} order occurs?",
)
_REACHABLE = (
    "{items}\nWhich of these conditions, each taken alone, hold at the end of at least one {orders} order?",
    "{items}\nSelect each condition that some {orders} order leaves true. The order may differ between them.",
    "{items}\nTaking them one by one, which conditions could be true after a suitable {orders} order?",
)
_PREDICTION = (
    "Suppose that the cleanups follow {order}.\nWhat are the final values of {items}?",
    "This time the teardown takes {order}.\nPredict where these end up: {items}.",
    "Consider only {order}.\nOnce it has run, what is stored in {items}?",
)
_COUNT = (
    "Over all {orders} orders, how many different final states are there?",
    "Count the distinct final states that the {orders} orders lead to.",
    "In how many distinguishable states can the {orders} orders leave the system?",
)
_SHARED = {PREDICTION: _PREDICTION, GUARANTEED: _GUARANTEED, REACHABLE: _REACHABLE, COUNT: _COUNT}
_PLAN_RULES = (
    "Beforehand you may dispose of some of its dependents. That is done one at a time in alphabetical order, and "
    "they then drop out of the listed orders. "
)
ASKS = {
    FORMAL: _SHARED
    | {
        LOCALIZATION: (
            "Which components stop, counting the disabled one?",
            "Name every component that has to stop, including the one that was disabled.",
            "When the system has settled, which components are no longer running?",
        )
    },
    NATIVE: _SHARED
    | {
        LOCALIZATION: (
            "Which slots do not end with the same value in all listed orders?",
            "Name every slot whose final value depends on which listed order occurs.",
            "For which slots can two of the listed orders disagree about the final value?",
        ),
        RECONFIGURATION: (
            _PLAN_RULES + "Which are the fewest that make every listed order return {items} to their initial values?",
            _PLAN_RULES + "Name as few as you can so that {items} get their initial values back in all listed orders.",
            _PLAN_RULES
            + "What smallest choice ensures that no listed order leaves any of {items} off its first value?",
        ),
    },
}
ANSWER_FORMS = {
    LOCALIZATION: "Answer with a JSON list of names.",
    PREDICTION: "Answer with a JSON list of integers, in the order asked.",
    GUARANTEED: "Answer with a JSON list of labels.",
    REACHABLE: "Answer with a JSON list of labels.",
    RECONFIGURATION: "Answer with a JSON list of plugin names.",
    COUNT: "Answer with an integer, written out in full.",
}


@lru_cache(maxsize=8192)
def _step(op: Op) -> str:
    kind, slot, value, other = op
    if kind == "add":
        return f"{slot} += {value}"
    if kind == "scale":
        return f"{slot} *= {value}"
    return f"{slot} += {value}*{other}" if kind == "shear" else f"swap({slot}, {other})"


def _formal_line(component: Component) -> str:
    line = f"- {component.name}:"
    if component.requires:
        line += f" needs {', '.join(component.requires)};"
    if component.provides:
        line += f" provides {', '.join(component.provides)};"
    if component.effect:
        line += f" effect {', then '.join(map(_step, component.effect))};"
    return line[:-1]


def formal_setting(listing: Iterable[Component], values: Mapping[str, int], modulus: int, disabled: str) -> str:
    """The rules, the components, the cells and the change."""
    rules = _FORMAL_RULES.format(modulus=modulus)
    components = "\n".join(map(_formal_line, listing))
    cells = ", ".join([f"{cell}={value}" for cell, value in values.items()])
    return f"{rules}\n\n{components}\n\nCells: {cells}\n\n{disabled} is now disabled."


def native_setting(listed: ListedOrders) -> str:
    """The program, the change and the orders."""
    system = listed.state.system
    calls = [
        f"await serve('{each.name}', '{each.provides[0]}')"
        if each.provides
        else f"await use('{each.name}', '{each.requires[0]}', '{each.effect[0].slot}', {each.effect[0].value})"
        for each in system.components
    ]
    return _NATIVE_PROGRAM.format(
        slots=", ".join(f"{slot}: {value}" for slot, value in sorted(system.defaults.items())),
        calls="\n".join(calls),
        provider=listed.provider,
        orders="\n".join(f"order {number}: {', '.join(order)}" for number, order in enumerate(listed.orders, 1)),
    )


def condition(slots: Sequence[str], equal: bool, values: Sequence[int]) -> str:
    """`slot == 1`, or `(x0, x1) != (1, 2)`."""
    left, right = (slots[0], values[0]) if len(slots) == 1 else (f"({', '.join(slots)})", tuple(values))
    return f"{left} {'==' if equal else '!='} {right}"
