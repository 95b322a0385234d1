"""A graph behind a SPARQL endpoint. Every failure here is the backend's, never the agent's."""

import base64
import json
import math
import time
from collections.abc import Collection, Iterable
from email.message import Message
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import Request, urlopen

from agent_envs.core.errors import BackendError, InputError
from agent_envs.core.text import excerpt
from agent_envs.envs.kg import sparql
from agent_envs.envs.kg.program import ENTITY_ID, Program

_PROBE_SECONDS = 10.0
_IDS_PER_QUERY = 500


class Endpoint:
    """Evaluates programs on a server. It keeps no connection, so threads and forks can share it."""

    def __init__(self, url: str, timeout: float) -> None:
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except (AttributeError, TypeError, ValueError):
            usable = False
        if not usable:
            raise InputError("endpoint must be the http(s) address of a SPARQL service: http://localhost:8890/sparql")
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}.")
        self._timeout = timeout
        self._authorization = ""
        if parts.username is not None:
            account = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            self._authorization = f"Basic {base64.b64encode(account.encode()).decode()}"
        parts = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="")
        self._url = parts.geturl()
        #: The address without anything that may be secret.
        self.address = parts._replace(query="").geturl()

    def check(self, entities: Iterable[str]) -> None:
        """Raise unless the server answers promptly and knows these entities: the wrong graph would score 0."""
        for entity in entities:
            if not self._select(sparql.probe_query(entity), min(self._timeout, _PROBE_SECONDS))[0]:
                raise self._fault(f"has no triple about {sparql.iri(entity)}, so it does not hold this task's graph")

    def properties(self, program: Program) -> list[str]:
        rows, headers = self._select(sparql.properties_query(program), self._timeout)
        # Virtuoso sends this header with a complete result of exactly the limit too, so count to be sure.
        if "X-SPARQL-MaxRows" in headers and self._number(sparql.properties_query(program, counted=True)) > len(rows):
            raise self._fault(f"capped a result at {len(rows):,} rows. Raise its limit (Virtuoso: ResultSetMaxRows)")
        return [row.removeprefix(sparql.NAMESPACE) for row in rows]

    def count(self, program: Program, among: Collection[str] | None = None) -> int:
        if among is None:
            return self._number(sparql.count_query(program))
        ids = sorted(filter(ENTITY_ID.fullmatch, among))
        batches = (ids[start : start + _IDS_PER_QUERY] for start in range(0, len(ids), _IDS_PER_QUERY))
        return sum(self._number(sparql.count_query(program, batch)) for batch in batches)

    def _number(self, query: str) -> int:
        rows, _ = self._select(query, self._timeout)
        if len(rows) != 1 or not rows[0].isdecimal():
            raise self._fault(f"answered a count with {excerpt(rows)}")
        return int(rows[0])

    def _select(self, query: str, timeout: float) -> tuple[list[str], Message]:
        body, headers = self._post(query, timeout)
        if state := headers.get("X-SQL-State"):
            # Virtuoso's own time limit gives HTTP 200 and whatever it had found by then.
            raise self._fault(f"sent a partial result ({state}). Raise its limit (Virtuoso: MaxQueryExecutionTime)")
        try:
            return [str(row["result"]["value"]) for row in json.loads(body)["results"]["bindings"]], headers
        except (KeyError, TypeError, ValueError) as error:
            raise self._fault("did not answer with SPARQL results. Its path is usually /sparql") from error

    def _post(self, query: str, timeout: float) -> tuple[bytes, Message]:
        request = Request(self._url, urlencode({"query": query}).encode())
        request.add_header("Accept", "application/sparql-results+json")
        if self._authorization:
            request.add_unredirected_header("Authorization", self._authorization)
        deadline = time.monotonic() + timeout
        try:
            with urlopen(request, timeout=timeout) as response:
                chunks = []
                while chunk := response.read1(2**16):
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    chunks.append(chunk)
                return b"".join(chunks), response.headers
        except HTTPError as error:
            with error:
                raise self._fault(f"answered HTTP {error.code}: {_explanation(error)}") from None
        except TimeoutError:
            raise self._fault(f"timed out after {timeout:g} s (the option timeout= sets this)") from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", type(error).__name__)
            raise self._fault(f"cannot be reached ({cause})") from None

    def _fault(self, what: str) -> BackendError:
        return BackendError(f"The SPARQL endpoint {self.address} {what}.")


def _explanation(error: HTTPError) -> str:
    try:
        return excerpt(error.read1(1000).decode(errors="replace").strip() or error.reason, 300)
    except (OSError, HTTPException):
        return error.reason
