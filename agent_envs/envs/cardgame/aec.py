"""The PettingZoo face of the card game."""

from typing import Any

from agent_envs.core.aec import TextAEC
from agent_envs.core.env import Info
from agent_envs.core.errors import InputError
from agent_envs.envs.cardgame.seat import Seat

AGENTS = ("player_0", "player_1")


class CardGameAEC(TextAEC):
    """Aquawar for two agents. `player_0` moves first, and an agent keeps the turn from its guess to its action.

    It takes the options of the Gymnasium face except `opponent` and `seat`, and gives each agent the same `info`.
    """

    metadata = TextAEC.metadata | {"name": "agentbench/CardGame-v0"}

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        if fixed := sorted({"opponent", "seat"} & options.keys()):
            raise InputError(f"{fixed[0]} is an option of the Gymnasium face: here your agents fill both seats.")
        super().__init__(AGENTS, render_mode)
        self.seats = {agent: Seat(seat=index, render_mode=render_mode, **options) for index, agent in enumerate(AGENTS)}

    @property
    def task_ids(self) -> tuple[str, ...]:
        return self.seats[AGENTS[0]].task_ids

    def reference_reply(self) -> str:
        """The search player's reply for the agent whose turn it is."""
        return self.seats[self.agent_selection].reference_reply()

    def random_reply(self) -> str:
        """A random legal reply for the agent whose turn it is."""
        return self.seats[self.agent_selection].random_reply()

    def begin(self, seed: int | None, options: dict[str, Any]) -> None:
        first, second = self.seats.values()
        self.tell(AGENTS[0], first.reset(seed=seed, options=options)[0])
        self.tell(AGENTS[1], second.join(first))
        self.infos = {agent: _with_reason(seat.current_info()) for agent, seat in self.seats.items()}

    def play(self, agent: str, reply: str) -> None:
        mover = self.seats[agent]
        battle = mover.battle
        rival = AGENTS[1 - mover.index]
        other = self.seats[rival]
        text, _, terminated, truncated, info = mover.respond(reply)
        self.tell(agent, text)
        if not (terminated or truncated):
            if other.to_move:
                self.tell(rival, other.news())
            self.infos = {agent: _with_reason(info), rival: _with_reason(other.current_info())}
            self.agent_selection = AGENTS[battle.turn]
            return
        if terminated and battle.winner is None:
            battle.forfeit(mover.index)
        self.tell(rival, other.settle().text or other.news())
        reason = "task_limit_exceeded" if truncated else "complete"
        self.infos = {
            agent: _with_reason(info, info["rejected"] or reason),
            rival: _with_reason(other.stop()[1], reason),
        }
        self.set_scores({agent: mover.score, rival: other.score})
        self.finish(truncated=truncated)
        self.agent_selection = rival


def _with_reason(info: Info, finish_reason: str = "") -> Info:
    return info | {"finish_reason": finish_reason}
