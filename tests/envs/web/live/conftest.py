import gymnasium as gym
import pytest

from agent_envs import SetupError
from support import unavailable


@pytest.fixture
def make():
    """Makes live environments that have been reset once, and closes them afterwards."""
    made = []

    def make(task_id=None, **options):
        try:
            made.append(gym.make("browser/Live-v0", **options))
            made[-1].reset(seed=0, options={"task_id": task_id})
        except SetupError as error:
            unavailable(str(error))
        return made[-1]

    yield make
    for env in made:
        env.close()
