"""Keeps keys and passwords out of stored results and error messages."""

import os
import re
from collections.abc import Mapping
from typing import Any

HIDDEN = "***"

_SECRET_NAME = r"(?:[\w-]{0,40}[_-])?(?:(?:api|access|secret)?key|token|secret|password|passwd|pwd|authorization)"
_IS_SECRET_NAME = re.compile(_SECRET_NAME, re.IGNORECASE).fullmatch
_URL_PASSWORD = re.compile(r"(://[^/\s:@]{0,200}:)\S{1,500}(?=@)")
_URL_TOKEN = re.compile(r"(https?://)[^/\s:@]{1,500}(?=@)")
_URL_PARAMETER = re.compile(rf"([?&]{_SECRET_NAME}=)[^&\s'\"]+", re.IGNORECASE)
_SHORTEST_KEY = 8  # Shorter values are placeholders such as EMPTY, which also occur in ordinary text.


def redact(text: str, *keys: str) -> str:
    """The text without passwords in addresses, the given keys, or keys that are set in the environment."""
    in_variables = (os.environ[name] for name in os.environ if name != "PWD" and _IS_SECRET_NAME(name))
    for key in (*keys, *in_variables):
        if len(key) >= _SHORTEST_KEY:
            text = text.replace(key, HIDDEN)
    for secret in (_URL_PASSWORD, _URL_TOKEN, _URL_PARAMETER):
        text = secret.sub(rf"\1{HIDDEN}", text)
    return text


def redact_settings(value: Any) -> Any:
    """JSON-like settings with each text redacted, and each text under a name such as `api_key` hidden."""
    if isinstance(value, Mapping):
        return {
            name: HIDDEN if isinstance(item, str) and _IS_SECRET_NAME(name) else redact_settings(item)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [redact_settings(item) for item in value]
    return redact(value) if isinstance(value, str) else value
