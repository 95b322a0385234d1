"""Remote players' environments: how many there may be, how long they wait, and what a client may ask of them."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, cast

import gymnasium as gym

from agent_envs.core.env import Info, TextEnv
from agent_envs.core.errors import AgentEnvsError, InputError, UnplayableTask
from agent_envs.core.options import positive
from agent_envs.core.secrets import redact
from agent_envs.core.tasks import check_level
from agent_envs.core.text import excerpt, printable
from agent_envs.wrappers.finish_reason import ENVIRONMENT_ERROR, UNPLAYABLE_TASK

logger = logging.getLogger(__name__)

RESET_ARGUMENTS = ("seed", "task_id", "level")
_LONGEST_SWEEP_INTERVAL = 10.0


class Refused(AgentEnvsError):
    """A request that was not carried out. The client may read the message."""


class NoSession(Refused):
    """The session never existed, or has ended or expired."""

    def __init__(self) -> None:
        super().__init__("No episode is running: it was never started, has ended, or expired while idle.")


class Served(NamedTuple):
    """What a client learns from a reset, which has no reward, or from a step."""

    text: str
    reward: float | None
    done: bool
    info: Info


@dataclass
class _Session:
    env: gym.Env[str, str] | None
    lock: threading.Lock = field(default_factory=threading.Lock)
    last_used: float = field(default_factory=time.monotonic)
    playing: bool = False


class Sessions:
    """Copies of one environment, each behind an id that only its player knows. Any thread may call any method.

    Making this starts one episode, so that missing data or backends show before a client connects.

    Args:
        env_id: A registered id.
        options: For `gym.make`. Clients cannot change them.
        max_sessions: How many sessions may be open at once.
        idle_timeout: Seconds from the end of a session's last request until it expires.
    """

    def __init__(
        self,
        env_id: str,
        options: Mapping[str, Any] | None = None,
        *,
        max_sessions: int = 64,
        idle_timeout: float = 3600.0,
    ) -> None:
        if not idle_timeout > 0:
            raise InputError(f"The idle timeout must be more than 0 seconds, not {idle_timeout!r}.")
        self.env_id = env_id
        self.options = dict(options or {})
        self.max_sessions = positive("max_sessions", max_sessions)
        self.idle_timeout = idle_timeout
        with gym.make(env_id, **self.options) as env, suppress(UnplayableTask):
            self.tools = cast(TextEnv[Any], env.unwrapped).tools
            env.reset(seed=0)
        self._open: dict[str, _Session] = {}
        self._spare: list[gym.Env[str, str]] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._sweep, name="agent-envs-sessions", daemon=True).start()

    def __len__(self) -> int:
        return len(self._open)

    def start(self, arguments: Mapping[str, Any]) -> tuple[str, Served]:
        """Open a session and reset it. Returns its id too."""
        session_id = secrets.token_hex(8)
        with self._lock:
            if len(self._open) >= self.max_sessions:
                raise Refused(f"The server is at its capacity of {self.max_sessions} sessions. Try again later.")
            self._open[session_id] = _Session(self._spare.pop() if self._spare else None)
        try:
            # A spare environment would otherwise go on with its last player's stream of tasks.
            return session_id, self.reset(session_id, arguments, default_seed=secrets.randbits(63))
        except BaseException:
            self.end(session_id)
            raise

    def reset(self, session_id: str, arguments: Mapping[str, Any], default_seed: int | None = None) -> Served:
        """Start another episode in a session. `arguments` come from the client."""
        seed, options = _checked_reset(arguments)
        with self._using(session_id) as session:
            session.env = env = session.env or self._guarded(lambda: gym.make(self.env_id, **self.options))
            seed = default_seed if seed is None else seed
            text, info = self._guarded(lambda: env.reset(seed=seed, options=options), _mistake_in(options))
            session.playing = True
        return Served(text, None, False, info)

    def step(self, session_id: str, reply: str) -> Served:
        """Play one reply."""
        with self._using(session_id) as session:
            if (env := session.env) is None or not cast(TextEnv[Any], env.unwrapped).running:
                raise NoSession
            text, reward, terminated, truncated, info = self._guarded(lambda: env.step(reply))
            session.playing = not (terminated or truncated)
        if done := terminated or truncated:
            logger.info("%s: %s, score %.3f", printable(info["task_id"]), info["finish_reason"], info["score"])
        return Served(text, float(reward), done, info)

    def end(self, session_id: str) -> None:
        """Free a session's place, if it still has one."""
        with suppress(NoSession), self._using(session_id) as session:
            self._release(session_id, session)

    def close(self) -> None:
        """End every session, and close the environments."""
        self._closed.set()
        for session_id in list(self._open):
            self.end(session_id)
        while self._spare:
            self._spare.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @contextmanager
    def _using(self, session_id: str) -> Iterator[_Session]:
        if (session := self._open.get(session_id)) is None:
            raise NoSession
        with session.lock:
            if session_id not in self._open:
                raise NoSession
            try:
                yield session
            finally:
                session.last_used = time.monotonic()

    def _guarded(self, call: Callable[[], Any], mistake: str = "") -> Any:
        """A fault's own text could hold a host path or the answer, so it goes to the log and not to the client."""
        try:
            return call()
        except Exception as error:
            logger.error("%s: %s", type(error).__name__, printable(redact(str(error))))
            if mistake and isinstance(error, InputError):
                raise Refused(mistake) from None
            reason = UNPLAYABLE_TASK if isinstance(error, UnplayableTask) else ENVIRONMENT_ERROR
            raise Refused(f"{reason}: The episode has no score. The server's log has the cause.") from None

    def _release(self, session_id: str, session: _Session) -> None:
        """Keep the environment for the next session, unless an unfinished episode may have left things running."""
        with self._lock:
            del self._open[session_id]
            if session.env is None:
                return
            if not (session.playing or self._closed.is_set()):
                self._spare.append(session.env)
                return
        with suppress(Refused):
            self._guarded(session.env.close)

    def _sweep(self) -> None:
        while not self._closed.wait(min(self.idle_timeout / 4, _LONGEST_SWEEP_INTERVAL)):
            for session_id, session in self._open.copy().items():
                if session.lock.acquire(blocking=False):  # One that is busy is not idle.
                    try:
                        if time.monotonic() - session.last_used > self.idle_timeout and session_id in self._open:
                            logger.info("A session expired after %g idle seconds.", self.idle_timeout)
                            self._release(session_id, session)
                    finally:
                        session.lock.release()


def _checked_reset(arguments: Mapping[str, Any]) -> tuple[int | None, dict[str, Any]]:
    for name in arguments:
        if name not in RESET_ARGUMENTS:
            raise Refused(f"A client may set only {', '.join(RESET_ARGUMENTS)}, not {excerpt(name)!r}.")
    options = {name: value for name, value in arguments.items() if value is not None}
    seed = options.pop("seed", None)
    if seed is not None and (type(seed) is not int or seed < 0):
        raise Refused(f"seed must be an integer of at least 0, not {excerpt(seed)!r}.")
    try:
        check_level(options.get("level"))
    except InputError as error:
        raise Refused(excerpt(error)) from None
    return seed, options


def _mistake_in(options: Mapping[str, Any]) -> str:
    """What to tell a client whose options the environment refuses."""
    chosen = " and ".join(f"{name} {excerpt(value)!r}" for name, value in options.items())
    return f"The served split has no task with {chosen}." if chosen else ""
