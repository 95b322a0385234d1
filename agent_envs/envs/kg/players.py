"""The reference solution and random play, as calls."""

import random
import re

from agent_envs.core.actions import Call
from agent_envs.envs.kg.program import Count, Entity, Extreme, Hop, Intersection, Program, operands
from agent_envs.envs.kg.tools import FINAL_ANSWER, Toolbox

#: Names that the paper's grammar, which has no quoting, can carry.
PLAIN_NAME = re.compile(r"""(?!["'`#\s]|\w+=)(?!.*[Vv]ariable )[^,()\n\r]+(?<!\s)""")


def next_call(toolbox: Toolbox, solution: Program) -> Call:
    """The next call towards the solution, whatever was played before. It lists a name before using it."""
    if solution in toolbox.variables:
        return Call(FINAL_ANSWER, {"variable": _argument(toolbox, solution)})
    return _build(toolbox, solution)


def _build(toolbox: Toolbox, program: Program) -> Call:
    for operand in operands(program):
        if not isinstance(operand, Entity) and operand not in toolbox.variables:
            return _build(toolbox, operand)
    match program:
        case Hop(source, relation):
            return _after_listing(toolbox, "get_relations", source, Call("get_neighbors", {"relation": relation}))
        case Extreme(source, attribute, largest):
            call = Call("argmax" if largest else "argmin", {"attribute": attribute})
            return _after_listing(toolbox, "get_attributes", source, call)
        case Intersection(left, right):
            return Call("intersection", {"variable1": _argument(toolbox, left), "variable2": _argument(toolbox, right)})
        case Count(source):
            return Call("count", {"variable": _argument(toolbox, source)})
    raise TypeError(f"No tool makes {program}.")


def _after_listing(toolbox: Toolbox, listing: str, source: Program, call: Call) -> Call:
    variable = {"variable": _argument(toolbox, source)}
    return Call(call.name, variable | call.arguments) if (listing, source) in toolbox.shown else Call(listing, variable)


def _argument(toolbox: Toolbox, program: Program) -> str:
    if not isinstance(program, Entity):
        return f"#{toolbox.variables.index(program)}"
    names = (name for name, entity in toolbox.entities.items() if entity == program.id)
    return next((name for name in names if not toolbox.strict or PLAIN_NAME.fullmatch(name)), program.id)


def random_call(toolbox: Toolbox, rng: random.Random) -> Call:
    """A random tool, with arguments drawn from what the episode has shown."""
    sets = [program for program in toolbox.variables if not isinstance(program, Count)]
    source = rng.choice([*map(toolbox.entity, toolbox.entities.values()), *sets])
    variable = {"variable": _argument(toolbox, source)}
    calls = [Call("get_relations", variable)]
    if relations := toolbox.shown.get(("get_relations", source)):
        calls = [Call("get_neighbors", variable | {"relation": rng.choice(relations)})]
    if source in sets:
        pair = {"variable1": variable["variable"], "variable2": _argument(toolbox, rng.choice(sets))}
        answer = {"variable": _argument(toolbox, rng.choice(toolbox.variables))}
        calls += [Call("intersection", pair), Call("count", variable), Call(FINAL_ANSWER, answer)]
        if attributes := toolbox.shown.get(("get_attributes", source)):
            calls.append(Call(rng.choice(("argmax", "argmin")), variable | {"attribute": rng.choice(attributes)}))
        else:
            calls.append(Call("get_attributes", variable))
    return rng.choice(calls)
