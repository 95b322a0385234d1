"""How customers word their instructions and corrections."""

import random
from collections.abc import Mapping, Sequence

_REQUESTS = (
    "i am shopping for {thing}, {options}, and price lower than {cap}.00 dollars",
    "Please order {thing} with {options}. Keep it under ${cap}.",
    "My budget is {cap} dollars. I need {thing}, and it has to come in {options}.",
    "Can you get me {thing}? Choose {options}, and do not spend more than ${cap}.",
    "{kind} wanted. Must-haves: {attributes}. Select {options}. Price limit: ${cap}.",
    "looking for {thing} below {cap} dollars, {options} please",
    "I need {options} for this order: {thing}, costing less than ${cap}.",
    "It is a gift, so get it right: {kind}, {attributes}, in {options}, for at most {cap} dollars.",
    "Time to replace my {kind}. What I want this time: {attributes}. Go for {options} and stay below ${cap}.",
)
_HELD_OUT_REQUESTS = (
    "With no more than ${cap} to spend, track down {thing}; the variant to take is {options}.",
    "A friend asked for {thing} and was firm about {options}. Anything above {cap} dollars is too dear.",
    "Purchase request. Item: {kind}. Specification: {attributes}. Variant: {options}. Ceiling: {cap} dollars.",
    "would you mind finding {thing}? {cap} dollars tops. oh, and make that {options}",
)
_OPTIONS = ("{group} {value}", "{group}: {value}", 'the {group} "{value}"')
_CORRECTIONS = (
    "Change of plan: make the {group} {new}, not {old}.",
    "Sorry, I gave you the wrong {group}. I need {new} instead of {old}.",
    "One correction: the {group} should be {new} rather than {old}.",
)


def instruction(
    rng: random.Random, kind: str, attributes: Sequence[str], options: Mapping[str, str], cap: int, held_out: bool
) -> str:
    listed = ", ".join(attributes)
    article = "some" if kind.endswith("s") and kind != "dress" else "an" if listed[0] in "aeiou" else "a"
    option = rng.choice(_OPTIONS)
    return rng.choice(_HELD_OUT_REQUESTS if held_out else _REQUESTS).format(
        thing=f"{article} {listed} {kind}",
        kind=kind,
        attributes=listed,
        options=" and ".join(option.format(group=group, value=value) for group, value in options.items()),
        cap=cap,
    )


def correction(rng: random.Random, group: str, old: str, new: str) -> str:
    return rng.choice(_CORRECTIONS).format(group=group, old=old, new=new)
