"""An environment that does nothing, so that only the library's own cost is timed."""

import agent_envs
from agent_envs.core.actions import Action
from agent_envs.core.env import Outcome, TextEnv
from agent_envs.core.syntax import Command

TRIVIAL = "benchmark/Trivial-v0"
TURNS = 8


class TrivialEnv(TextEnv):
    default_rounds = TURNS
    actions = (Action("wait", "Let time pass.", Command("Action", "wait")),)

    def describe(self):
        return "Wait."

    def generate(self, rng, level, held_out):
        return None

    def begin(self, task):
        return "Nothing happens."

    def act(self, call):
        return Outcome("Time passes.")


agent_envs.register(TRIVIAL, TrivialEnv)
