"""A small environment for testing what is written once for all of them."""

import gymnasium as gym

import agent_envs
from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.env import Outcome, TextEnv
from agent_envs.core.errors import Rejected
from agent_envs.core.syntax import Command

TOY = "test/Guess-v0"


class GuessEnv(TextEnv):
    default_rounds = 12
    official_splits = ("test",)
    actions = (
        Action("probe", "Compare a number.", Command("Action", "probe"), (Param("number", "A number", "integer"),)),
        Action("answer", "Name it.", Command("Action", "answer"), (Param("number", "It", "integer"),), final=True),
    )

    def describe(self):
        return "Find my number."

    def generate(self, rng, level, held_out):
        return 2 * rng.randrange(50 * level) + held_out

    def load_split(self, split):
        return {f"std-{number}": 7 * number for number in range(10)}

    def begin(self, task):
        self.secret, self.low, self.high = task, 0, 511
        return "It is between 0 and 511."

    def act(self, call):
        number = call.arguments["number"]
        if number < 0:
            raise Rejected("invalid_action", "Numbers start at 0.")
        if call.name == "answer":
            return Outcome("Done.", done=True, score=number == self.secret)
        if number < self.secret:
            self.low = number + 1
            return Outcome("Mine is higher.")
        self.high = number
        return Outcome("Mine is not higher.")

    def reference_call(self):
        return Call("answer" if self.low == self.high else "probe", {"number": (self.low + self.high) // 2})

    def random_call(self, rng):
        return Call(rng.choice(["probe", "answer"]), {"number": rng.randrange(512)})

    def metrics(self):
        return {"range": self.high - self.low}

    def tags(self):
        return {"parity": "odd" if self.secret % 2 else "even"}


if TOY not in gym.registry:
    agent_envs.register(TOY, "toy_env:GuessEnv")


def bisect(messages):
    """A policy that solves the toy from its messages alone."""
    low, high = 0, 511
    for message in messages:
        if message["content"] == "Mine is higher.":
            low = (low + high) // 2 + 1
        elif message["content"] == "Mine is not higher.":
            high = (low + high) // 2
    return f"Action: {'answer' if low == high else 'probe'}({(low + high) // 2})"
