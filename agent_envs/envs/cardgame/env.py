"""The Gymnasium face of the card game."""

from collections.abc import Mapping
from typing import Any

from agent_envs.core.chat import ChatFunction, Message, Reply, ask, policy_name
from agent_envs.core.errors import InputError
from agent_envs.envs.cardgame.battle import Battle
from agent_envs.envs.cardgame.players import GreedyPlayer, Player, RandomPlayer
from agent_envs.envs.cardgame.search import SearchPlayer
from agent_envs.envs.cardgame.seat import Seat

PLAYERS: dict[str, type[Player]] = {"random": RandomPlayer, "greedy": GreedyPlayer, "search": SearchPlayer}
_UPSTREAM_NAMES = {"baseline1": "random", "baseline2": "greedy"}


class PolicyPlayer:
    """A policy in the other seat. It has its own chat, of the same text that an agent in that seat would read."""

    def __init__(self, policy: Any, host: Seat) -> None:
        self.policy = policy
        self.seat = Seat(
            stage=host.stage,
            teams=host.teams,
            split=host.split,
            rules=host.rules,
            protocol=host.protocol,
            patience=host.patience,
        )
        self.unread = [self.seat.join(host)]
        self.messages: list[Message] = []
        self.reply = Reply()

    def take_turn(self, battle: Battle) -> None:
        """Ask for one reply. A policy that gives up, or runs out of attempts, forfeits."""
        seat = self.seat
        if not seat.running:
            if any(record.seat != seat.index for record in battle.history):
                battle.forfeit(seat.index)
            else:  # An episode cannot end at reset, so the agent gets one move first.
                battle.start_turn(1 - seat.index)
            return
        if seat.behind:
            self.unread.append(seat.news())
        self.messages += self._answer("\n\n".join(self.unread))
        function = self.policy.bind(seat) if hasattr(self.policy, "bind") else self.policy
        self.reply = ask(function, [dict(message) for message in self.messages], "opponent")
        self.messages.append(self.reply.message)
        self.unread = [seat.respond(self.reply.action)[0]]

    def _answer(self, text: str) -> list[Message]:
        """The messages that follow the last reply. Providers demand one for each native tool call."""
        if not (calls := self.reply.tool_calls):
            return [{"role": "user", "content": text}]
        return [
            {"role": "tool", "tool_call_id": call.id, "content": text if call is calls[-1] else "See the last result."}
            for call in calls
        ]


class CardGameEnv(Seat):
    """Aquawar: a battle of four fish a side, with hidden species. Scores 0.7 for a win and 0.3 for damage.

    Args:
        opponent: `"random"`, `"greedy"`, `"search"`, or any policy. By default the task's own: random or greedy.
        stage: 2 has a guess phase before each action; 1 has none.
        teams: Two lists of four species, by seat, in place of the task's.
        seat: 0 moves first, 1 second. By default the task's own.

    Besides the common keys, `info` has `hp` (the agent's four hit points, 0 when dead) and `phase` (`"guess"`,
    `"action"`, or `""` at the end).
    """

    metadata = Seat.metadata | {"chance": 0.55, "reference_score": 0.8}
    policy_options = ("opponent",)
    shared_by_forks = ("opponent",)

    def __init__(self, *, opponent: str | ChatFunction | None = None, **options: Any) -> None:
        super().__init__(**options)
        if isinstance(opponent, str):
            opponent = _UPSTREAM_NAMES.get(opponent, opponent)
        self.blocking = callable(opponent) or hasattr(opponent, "bind")
        if not self.blocking and opponent not in (None, *PLAYERS):
            raise InputError(f"opponent must be a policy or one of {', '.join(map(repr, PLAYERS))}, not {opponent!r}.")
        self.opponent = opponent

    def start_opponent(self) -> None:
        opponent = self.task.opponent if self.opponent is None else self.opponent
        self._player = (
            PLAYERS[opponent](self.task.pool, self.rng) if isinstance(opponent, str) else PolicyPlayer(opponent, self)
        )
        self.await_opponent()

    def await_opponent(self) -> None:
        battle = self.battle
        while battle.turn != self.index and battle.winner is None:
            self._player.take_turn(battle)

    def _opponent_name(self) -> str:
        if self.opponent is None:
            return self.task.opponent
        return self.opponent if isinstance(self.opponent, str) else policy_name(self.opponent)

    def tags(self) -> Mapping[str, str]:
        return {**super().tags(), "opponent": self._opponent_name()}

    def provenance(self) -> dict[str, str]:
        return {} if self.opponent is None else {"opponent": self._opponent_name()}
