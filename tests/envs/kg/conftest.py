import pytest
from envs.kg import servers

from support import shared


@pytest.fixture
def service():
    shared("datasets/agentbench")
    with servers.running() as running:
        yield running
