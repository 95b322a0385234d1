"""Gymnasium environments for LLM agents. Importing this package registers the ids and loads no backend."""

from typing import TYPE_CHECKING, Any

from agent_envs.core.errors import BackendError, InputError, NoReference, SetupError, UnplayableTask
from agent_envs.core.registry import register, register_aec

if TYPE_CHECKING:
    from agent_envs.evaluation import evaluate

__version__ = "0.1.0"

ENVIRONMENTS = {
    "agentbench/OS-v0": "agent_envs.envs.os.env:OSEnv",
    "agentbench/DB-v0": "agent_envs.envs.db.env:DBEnv",
    "agentbench/KG-v0": "agent_envs.envs.kg.env:KGEnv",
    "agentbench/CardGame-v0": "agent_envs.envs.cardgame.env:CardGameEnv",
    "agentbench/LateralThinking-v0": "agent_envs.envs.lateral.env:LateralThinkingEnv",
    "agentbench/Household-v0": "agent_envs.envs.household.env:HouseholdEnv",
    "agentbench/WebShop-v0": "agent_envs.envs.webshop.env:WebShopEnv",
    "agentbench/WebBrowsing-v0": "agent_envs.envs.web.browsing.env:WebBrowsingEnv",
    "browser/Live-v0": "agent_envs.envs.web.live.env:LiveBrowserEnv",
    "cordis/Reconfigure-v0": "agent_envs.envs.cordis.reconfigure.env:ReconfigureEnv",
    "cordis/Questions-v0": "agent_envs.envs.cordis.questions.env:QuestionsEnv",
}

AEC_ENVIRONMENTS = {
    "agentbench/CardGame-v0": "agent_envs.envs.cardgame.aec:CardGameAEC",
    "agentbench/LateralThinking-v0": "agent_envs.envs.lateral.aec:LateralThinkingAEC",
}

for _env_id, _entry_point in ENVIRONMENTS.items():
    register(_env_id, _entry_point)
for _env_id, _entry_point in AEC_ENVIRONMENTS.items():
    register_aec(_env_id, _entry_point)


def __getattr__(name: str) -> Any:
    if name != "evaluate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agent_envs.evaluation import evaluate  # It loads SQLAlchemy, which `gym.make` does not need.

    return evaluate


__all__ = [
    "ENVIRONMENTS",
    "BackendError",
    "InputError",
    "NoReference",
    "SetupError",
    "UnplayableTask",
    "evaluate",
    "register",
]
