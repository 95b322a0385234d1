"""An environment as an OpenEnv server."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import Field, model_validator
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

import agent_envs
from agent_envs.core.registry import short_name
from agent_envs.integrations.serving.sessions import NoSession, Refused, Served, Sessions

# `Sessions` limits environments. OpenEnv's own limit counts connections, those of expired sessions included.
_SPARE_CONNECTIONS = 1024


class TextAction(Action):  # type: ignore[misc]
    """One reply of the agent."""

    message: str = Field(description="The whole reply, in the form that the first observation describes.")

    @model_validator(mode="before")
    @classmethod
    def _any_json_is_a_reply(cls, data: Any) -> Any:
        """verifiers decodes a reply that is JSON, such as a tool call or a number, before it sends it."""
        if isinstance(data, dict) and "message" in data and data.keys() <= cls.model_fields.keys():
            if isinstance(data["message"], str):
                return data
            data = data["message"]
        return {"message": json.dumps(data, ensure_ascii=False)}


class TextObservation(Observation):  # type: ignore[misc]
    """What the agent reads next. `metadata` is Gymnasium's `info`."""

    text: str


class Connection(Environment):  # type: ignore[misc]
    """One client's connection. It takes a session at its first reset, and a new one if that expires."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, sessions: Sessions) -> None:
        super().__init__()
        self._sessions = sessions
        self._session_id = ""
        self._state = State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **arguments: Any) -> TextObservation:
        state = State(episode_id=episode_id)
        served = self._start(arguments | {"seed": seed})
        state.episode_id = episode_id or served.info["task_id"]
        self._state = state
        return _observation(served)

    def _start(self, arguments: dict[str, Any]) -> Served:
        with suppress(NoSession):
            return self._sessions.reset(self._session_id, arguments)
        self._session_id, served = self._sessions.start(arguments)
        return served

    def step(self, action: TextAction, timeout_s: float | None = None) -> TextObservation:
        served = self._sessions.step(self._session_id, action.message)
        self._state.step_count += 1
        return _observation(served)

    @property
    def state(self) -> State:
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        env_id = self._sessions.env_id
        description = f"{env_id}, served by agent-envs. Episodes are played over the WebSocket at /ws."
        return EnvironmentMetadata(name=env_id, description=description, version=agent_envs.__version__)

    def close(self) -> None:
        self._sessions.end(self._session_id)


def openenv_app(sessions: Sessions) -> ASGIApp:
    """The ASGI app. Serve it through a `Listener`, which guards it."""
    app = create_fastapi_app(
        partial(Connection, sessions),
        TextAction,
        TextObservation,
        max_concurrent_envs=sessions.max_sessions + _SPARE_CONNECTIONS,
        env_name=short_name(sessions.env_id),
        mode="simulation",
    )
    app.add_exception_handler(Refused, _explain)
    return app  # type: ignore[no-any-return]


def _observation(served: Served) -> TextObservation:
    return TextObservation(text=served.text, reward=served.reward, done=served.done, metadata=served.info)


def _explain(request: Request, error: Exception) -> JSONResponse:
    hint = " OpenEnv keeps an episode only over the WebSocket at /ws." if isinstance(error, NoSession) else ""
    return JSONResponse({"detail": f"{error}{hint}"}, 400)
