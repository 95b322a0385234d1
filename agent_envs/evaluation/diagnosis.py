"""What this machine can run of one environment."""

import time
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from agent_envs.core.data import data_dir
from agent_envs.core.env import Check
from agent_envs.core.errors import AgentEnvsError
from agent_envs.core.registry import env_class
from agent_envs.core.secrets import redact


def diagnose(env_id: str, options: Mapping[str, Any]) -> list[Check]:
    """Whether an episode starts, then which official files are here, then the environment's own checks."""
    cls = env_class(env_id)
    start = time.perf_counter()
    try:
        with gym.make(env_id, **options) as env:
            env.reset(seed=0)
            checks = [Check("starts", True, f"in {time.perf_counter() - start:.2f} s")]
    except AgentEnvsError as error:
        checks = [Check("starts", False, redact(str(error)))]
    if cls.data_files:
        here = sum(file.location.exists() for file in cls.data_files)
        advice = "" if here == len(cls.data_files) else "; see `agent-envs data status`"
        checks.append(
            Check("official data", not advice, f"{here} of {len(cls.data_files)} files in {data_dir()}{advice}")
        )
    return [*checks, *cls.diagnose(options)]
