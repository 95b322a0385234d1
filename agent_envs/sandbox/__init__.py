"""Where shell commands run: Linux namespaces or Docker, behind one interface."""

from agent_envs.sandbox.base import Sandbox
from agent_envs.sandbox.choose import describe, diagnose, open_sandbox
from agent_envs.sandbox.model import Entry, Limits, ProcessInfo, Result, WriteError

__all__ = ["Entry", "Limits", "ProcessInfo", "Result", "Sandbox", "WriteError", "describe", "diagnose", "open_sandbox"]
