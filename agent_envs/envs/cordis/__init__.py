"""Reference semantics of Cordis 4.0.0-rc.11: ask what a change to a plugin system will do.

`State` follows one teardown order, `Outcomes` and `Forecast` cover every legal order, and `ListedOrders` a given few.
"""

from agent_envs.envs.cordis.components import (
    Change,
    Component,
    Op,
    add,
    dispose,
    replace,
    restart,
    scale,
    shear,
    swap,
    write,
)
from agent_envs.envs.cordis.forecast import Forecast
from agent_envs.envs.cordis.listed import ListedOrders
from agent_envs.envs.cordis.outcomes import Outcomes
from agent_envs.envs.cordis.state import State
from agent_envs.envs.cordis.system import IllegalChange, System

__all__ = [
    "Change",
    "Component",
    "Forecast",
    "IllegalChange",
    "ListedOrders",
    "Op",
    "Outcomes",
    "State",
    "System",
    "add",
    "dispose",
    "replace",
    "restart",
    "scale",
    "shear",
    "swap",
    "write",
]
