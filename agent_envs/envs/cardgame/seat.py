"""One side of a battle as a text environment. Both faces, and a policy in the other seat, play through it."""

import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from agent_envs.core.actions import Call
from agent_envs.core.chat import Message
from agent_envs.core.env import Info, Outcome, Step, TextEnv
from agent_envs.core.errors import Rejected
from agent_envs.core.grammar import TextGrammar
from agent_envs.core.options import one_of
from agent_envs.core.toolcalls import ToolGrammar
from agent_envs.envs.cardgame import matches, replies, upstream, wording
from agent_envs.envs.cardgame.battle import ACTION_LIMIT, PASS, TEAM_HP, Battle, Guess, Move
from agent_envs.envs.cardgame.matches import Match
from agent_envs.envs.cardgame.search import SearchPlayer
from agent_envs.envs.cardgame.species import ALL_SPECIES

_PAPER_ATTEMPTS = 5


@lru_cache(maxsize=4096)
def _written(grammar: TextGrammar | ToolGrammar, moves: tuple[Guess | Move, ...], species: str) -> tuple[str, ...]:
    return tuple(grammar.write(replies.to_call(move, species)) for move in moves)


class Seat(TextEnv[Match]):
    """Reads one side's replies and writes what it sees. Whoever owns it moves the other side.

    A seat deals its own battle at `reset`, unless it has joined that of a `host`.
    """

    default_rounds = (ACTION_LIMIT + 1) * _PAPER_ATTEMPTS
    paper_patience = None  # Upstream counts attempts by phase: see `refuse`.
    official_splits = tuple(matches.SPLITS)
    prompt_files = (upstream.PROMPTS_FILE, upstream.CLIENT_FILE)

    battle: Battle
    index: int

    def __init__(
        self, *, stage: int = 2, teams: Sequence[Sequence[str]] | None = None, seat: int | None = None, **options: Any
    ) -> None:
        self.stage = one_of("stage", stage, (1, 2))
        self.actions = (replies.GUESS, replies.ACT) if stage == 2 else (replies.ACT,)
        super().__init__(**options)
        self.teams = None if teams is None else matches.checked_teams(teams)
        self.seat = one_of("seat", seat, (None, 0, 1))
        self.host: Seat | None = None

    def describe(self) -> str:
        return wording.rules(self.stage, self.paper)

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Match:
        return matches.generate(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Match]:
        return matches.official(split, self.paper)

    def find_task(self, task_id: str) -> tuple[Match, int | None]:
        match, level = super().find_task(task_id)
        # With chosen teams the pool is every species: a smaller one would tell each side about the other.
        return match._replace(teams=self.teams, pool=ALL_SPECIES) if self.teams else match, level

    def join(self, host: "Seat") -> str:
        """Start an episode opposite `host`, which has just dealt. Returns the first observation."""
        self.host = host
        return self.reset(seed=host.battle.seed, options={"task_id": host.task_id})[0]

    def begin(self, task: Match) -> str:
        if self.host:
            self.battle, self.index = self.host.battle, 1 - self.host.index
        else:
            self.battle = Battle(task.teams, self.stage, self.rng.getrandbits(64), idle_guesses=self.paper)
            self.index = int(task.seat if self.seat is None else self.seat)
        self._reported = 0
        self._failures: list[Rejected] = []
        #: How many phases had been played when each reply came.
        self._reply_points: list[int] = []
        self.start_opponent()
        return (
            f"{wording.bestiary(task.pool)}\n\nYou move {'second' if self.index else 'first'}.\n{self.news()}".rstrip()
        )

    def start_opponent(self) -> None:
        """Called once the battle is dealt."""

    def await_opponent(self) -> None:
        """Called after each of this seat's moves."""

    @property
    def to_move(self) -> bool:
        return self.battle.turn == self.index and self.battle.winner is None

    @property
    def behind(self) -> bool:
        """Whether phases were played that this seat has not read about."""
        return self._reported < len(self.battle.history)

    def news(self) -> str:
        """The phases that this seat has not yet read about, and what to do next if it is its turn."""
        battle = self.battle
        lines = [wording.report(record, self.index) for record in battle.history[self._reported :]]
        self._reported = len(battle.history)
        if battle.winner is not None:
            lines += wording.board(battle, self.index), wording.ending(battle, self.index)
        elif battle.turn == self.index:
            last = battle.history[-1] if lines else None
            if not (last and last.seat == self.index and last.kind != "right"):  # Else the board has not changed.
                lines.append(wording.board(battle, self.index))
            lines.append(wording.prompt(battle))
        return "\n".join(lines)

    def step(self, action: str) -> Step:
        if self.running and isinstance(action, str):
            self._reply_points.append(len(self.battle.history))
        return super().step(action)

    def respond(self, reply: str) -> Step:
        """`step`, ended by the environment's patience, for a seat that has no wrappers."""
        text, reward, terminated, truncated, info = self.step(reply)
        if self.running and self.patience and len(self._failures) >= self.patience:
            text += f"\n\n{self.settle().text}"
            reward, last_info = self.stop()
            info, terminated = last_info | {"rejected": info["rejected"]}, True
        return text, reward, terminated, truncated, info

    def read_paper(self, reply: str) -> Call:
        return replies.read_paper(reply, self.battle, self.task.pool)

    def act(self, call: Call) -> Outcome:
        if not self.to_move:
            raise Rejected("invalid_action", "It is the enemy's turn.")
        return self._make(replies.to_move(call, self.battle, self.paper))

    def _make(self, move: Guess | Move) -> Outcome:
        self._failures = []
        self.battle.play(move)
        self.await_opponent()
        if self.battle.winner is None:
            return Outcome(self.news())
        return self._graded(self.news())

    def refuse(self, rejection: Rejected) -> Outcome:
        self._failures.append(rejection)
        if not self.to_move:
            return Outcome(f"Rejected: {rejection.reason}")
        if not self.paper or len(self._failures) < _PAPER_ATTEMPTS:
            return Outcome(f"{super().refuse(rejection).text}\n\n{wording.prompt(self.battle)}")
        text = f"Rejected: {rejection.reason} That was the last attempt in this phase."
        if self.battle.guessing:
            outcome = self._make(PASS)
            return outcome._replace(text=f"{text}\n{outcome.text}")
        if any(failure.kind == "invalid_action" for failure in self._failures):
            rejection.kind = "invalid_action"  # Upstream's status for the five attempts together.
        return Outcome(text, done=True)

    def settle(self) -> Outcome:
        return self._graded(wording.ending(self.battle, self.index) if self.battle.winner is None else "")

    def _graded(self, text: str) -> Outcome:
        return Outcome(text, True, self.battle.score(self.index), self.battle.winner == self.index)

    def reference_call(self) -> Call:
        player = SearchPlayer(self.task.pool, random.Random(len(self.battle.history)))
        return self._call(player.choose(self.battle))

    def random_call(self, rng: random.Random) -> Call:
        battle = self.battle
        if not battle.guessing:
            return self._call(rng.choice(battle.moves()))
        slots = battle.hidden_slots(1 - self.index)
        return self._call(Guess(rng.choice(slots), rng.choice(self.task.pool)) if slots else PASS)

    def _call(self, move: Guess | Move) -> Call:
        return replies.to_call(move, self.battle.teams[self.index][move.fish].species if isinstance(move, Move) else "")

    def available_actions(self) -> tuple[str, ...]:
        if not (self.running and self.to_move):
            return ()
        battle = self.battle
        grammar = self.grammar if self.protocol == "text" else self.tool_grammar
        if (replies.GUESS if battle.guessing else replies.ACT).name not in grammar.actions:
            return ()
        listed: tuple[str, ...] = ()
        if battle.guessing:
            for slot in battle.hidden_slots(1 - self.index):
                listed += _written(grammar, replies.guesses_at(slot, self.task.pool), "")
            return listed + _written(grammar, (PASS,), "")
        for fish in battle.living[self.index]:
            listed += _written(grammar, battle.attacks(fish), fish.species)
            listed += _written(grammar, battle.skills(fish), fish.species)
        return listed

    def extra_info(self) -> Info:
        phase = ("guess" if self.battle.guessing else "action") if self.running and self.to_move else ""
        return {"hp": list(self.battle.hp(self.index)), "phase": phase}

    def current_info(self) -> Info:
        """`info` as it stands, for when the other side has moved."""
        return self._info("")

    def metrics(self) -> Mapping[str, float]:
        return {"win_rate": self.battle.winner == self.index, "damage_rate": self.battle.damage(self.index) / TEAM_HP}

    def tags(self) -> Mapping[str, str]:
        return {"seat": str(self.index), "stage": str(self.stage)}

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        answers = [message for message in messages if message["role"] == "assistant"]
        return upstream.upstream_chat(
            self.task, self.battle, self.index, list(zip(self._reply_points, answers, strict=False))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Repeating this seat's replies could not rebuild what the other side played.
        return object.__new__, (type(self),), vars(self)
