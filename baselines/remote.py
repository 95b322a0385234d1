"""Models behind an HTTP API: connections, back-off, and what each failure means for the episode."""

import os
import random
import re
import sys
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from types import ModuleType
from typing import Any, ClassVar

from agent_envs.baselines.model import ModelPolicy, Tools, without_none
from agent_envs.baselines.policy import ContextOverflow, PolicyError
from agent_envs.core.chat import Message, Reply
from agent_envs.core.errors import InputError, PolicySetupError, require
from agent_envs.core.secrets import redact

_CONNECT_SECONDS = 4.0
_LONGEST_WAIT_SECONDS = 600.0
_OVERFLOW = re.compile(
    r"context[ _-]?(length|window|size|limit)|max(imum)?[ _-]model[ _-]len|max(imum)? (sequence|prompt|input) length"
    r"|(prompt|input) is too long|request_too_large|input token count.{0,40}exceeds|tokens exceed the configured limit"
    r"|`inputs` (tokens|must have less)",
    re.IGNORECASE,
)
_RATE_LIMIT = re.compile(r"rate[ _-]?limit|per[ _-](min|hour|day)", re.IGNORECASE)
_ADVICE = {
    401: "Check {key}.",
    402: "Check the account's credit.",
    403: "Check {key}, and its access to the model.",
    404: "Check the model's name and the address (OpenAI-compatible ones usually end in /v1).",
    405: "Check the address (OpenAI-compatible ones usually end in /v1).",
}
_one_tls_context = threading.Lock()
_jitter = random.SystemRandom()


class RemoteModel(ModelPolicy):
    """A model reached through its maker's SDK.

    Args:
        model: The model's name on the server.
        base_url: The server; by default the SDK's own, or the one in its environment variable.
        api_key: By default the SDK's environment variable. A server of your own needs none.
        timeout: Seconds to wait for one reply.
        retries: Further tries after a rate limit, a server error or a lost connection.
        **sampling: See `ModelPolicy`.
    """

    client_class: ClassVar[str]

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 600.0,
        retries: int = 6,
        **sampling: Any,
    ) -> None:
        super().__init__(model, **sampling)
        require(self.provider)
        self._key_variable = f"{self.provider.upper()}_API_KEY"
        self.base_url = base_url or os.environ.get(f"{self.provider.upper()}_BASE_URL") or None
        if self.base_url and not self.base_url.startswith(("http://", "https://")):
            raise InputError(f"A server's address starts with http:// or https://, unlike {redact(self.base_url)!r}.")
        self._api_key = (api_key or os.environ.get(self._key_variable, "")).strip()
        if not (self._api_key or self.base_url):
            raise PolicySetupError(
                f"{self.name} needs a key in {self._key_variable}, or a server of your own (--base-url)."
            )
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise PolicySetupError(f"The key in {self._key_variable} holds a line break or a character outside ASCII.")
        self.timeout = timeout
        self.retries = retries
        self._reached = False
        # A client to each request in flight, because one shared pool spends time quadratic in its connections.
        # They are kept by process id, because a forked process must not read its parent's sockets.
        self._idle_clients: defaultdict[int, list[Any]] = defaultdict(list)

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | without_none(base_url=self.base_url and redact(self.base_url))

    @property
    def path(self) -> str:
        """Where requests go, after the server's address."""
        raise NotImplementedError

    def request_body(self, messages: list[Message], tools: Tools) -> dict[str, Any]:
        """The provider's form of a request."""
        raise NotImplementedError

    def read_response(self, response: Any) -> Reply:
        """The reply in the provider's decoded JSON."""
        raise NotImplementedError

    def __call__(self, messages: list[Message], tools: Tools = None) -> Reply:
        body = self.request_body(messages, tools) | self.extra_body
        idle = self._idle_clients[os.getpid()]
        try:
            client = idle.pop()
        except IndexError:
            client = self._connect()
        try:
            response = self._post(client, body)
        finally:
            idle.append(client)
        try:
            return self.read_response(response)
        except (AttributeError, LookupError, TypeError) as error:
            kind = PolicyError if isinstance(response, dict) else PolicySetupError
            raise kind(self._explain(client, f"sent something other than a reply: {response}")) from error

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle_clients": defaultdict(list)}

    def _connect(self) -> Any:
        sdk = require(self.provider)
        timeout = sdk.Timeout(self.timeout, connect=_CONNECT_SECONDS)
        with _one_tls_context:
            http_client = sdk.DefaultHttpxClient(verify=_tls_context(sdk))
        client = getattr(sdk, self.client_class)(
            api_key=self._api_key or "unused",
            base_url=self.base_url,
            timeout=timeout,
            max_retries=0,
            http_client=http_client,
        )
        weakref.finalize(client, http_client.close)
        return client

    def _post(self, client: Any, body: dict[str, Any]) -> Any:
        """The SDK's own retries cannot tell a wrong address, which should fail at once, from a busy server."""
        sdk = require(self.provider)
        attempt = 0
        while True:
            wait = None
            try:
                response = client.post(self.path, body=body, cast_to=object)
            except sdk.APIStatusError as error:
                self._reached = True
                problem = f"answered {error.status_code}: {error.response.text}"
                self._raise_if_lasting(client, error.status_code, problem)
                wait = retry_after(error.response.headers)
            except sdk.APIConnectionError as error:
                problem = f"did not answer: {error.__cause__!r}"
                if attempt and not self._reached and type(error.__cause__).__name__.startswith(("Connect", "Proxy")):
                    raise PolicySetupError(
                        self._explain(client, problem, "Check the address and the server.")
                    ) from None
            except ValueError as error:
                problem = f"sent broken JSON: {error}"
            else:
                self._reached = True
                return response
            if attempt >= self.retries or (wait or 0) > _LONGEST_WAIT_SECONDS:
                raise PolicyError(self._explain(client, problem))
            time.sleep(min(0.5 * 2**attempt, 30) * _jitter.uniform(0.75, 1) if wait is None else wait)
            attempt += 1

    def _raise_if_lasting(self, client: Any, status: int, problem: str) -> None:
        if status == 429 and "insufficient_quota" in problem:
            status = 402
        if status in _ADVICE:
            raise PolicySetupError(
                self._explain(client, problem, _ADVICE[status].format(key=self._key_variable))
            ) from None
        if status in (408, 409, 429) or _RATE_LIMIT.search(problem):
            return
        if status == 413 or (status <= 500 and _OVERFLOW.search(problem)):
            raise ContextOverflow(self._explain(client, problem)) from None
        if status < 500:
            raise PolicyError(self._explain(client, problem)) from None

    def _explain(self, client: Any, problem: str, advice: str = "") -> str:
        return f"{redact(f'{self.name} at {client.base_url} {problem}', self._api_key)[:600]} {advice}".strip()


@cache
def _tls_context(sdk: ModuleType) -> Any:
    """The default of the SDK's HTTP library, made once: loading certificates for hundreds of clients takes seconds."""
    return sys.modules[sdk.DefaultHttpxClient.__base__.__module__].create_ssl_context()


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait, given as a number or a date."""
    value = headers.get("retry-after", "")
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time() if ":" in value else float(value))
    except ValueError:
        return None
