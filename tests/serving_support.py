"""What the tests of both servers use."""

import signal
import subprocess
from contextlib import contextmanager

import gymnasium as gym

import agent_envs
from agent_envs import testing
from agent_envs.integrations.serving.sessions import Sessions
from support import cli_command, cli_environment, unavailable


def local_episode(env_id, **options):
    """The reference episode of seed 3, which a served one must equal."""
    try:
        with gym.make(env_id, **options) as env:
            return testing.play(env, seed=3)
    except agent_envs.SetupError as error:
        return unavailable(str(error))


@contextmanager
def served(make_app, env_id, options=None, token=None, **limits):
    """A server in this process. Yields its address and its sessions."""
    from agent_envs.integrations.serving.listener import Listener

    with (
        Sessions(env_id, options, **limits) as sessions,
        Listener(token=token) as listener,
        listener.in_background(make_app(sessions)) as url,
    ):
        yield url, sessions


@contextmanager
def served_by_command(*arguments, **variables):
    """`agent-envs serve`, which must stop cleanly on Ctrl-C. Yields its address."""
    with subprocess.Popen(
        cli_command("serve", *arguments, "--port", 0),
        env=cli_environment(**variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            announcement = server.stdout.readline()
            assert announcement, server.stderr.read()
            yield announcement.split()[-1]
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=120)[1]
        finally:
            server.kill()
