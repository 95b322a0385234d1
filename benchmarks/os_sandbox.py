"""Generated OS episodes in namespace sandboxes, beside one Docker container per episode.

    python -m benchmarks.os_sandbox [--docker-image NAME]

The Docker rows need an engine (DOCKER_HOST or the local one) and its image: `agent-envs image build --backend docker`.
"""

import argparse
import time

import gymnasium as gym
import psutil

import agent_envs
from agent_envs.sandbox import describe
from benchmarks.timing import Stopwatch, duration, first_observation, fresh_seeds, show

ENV_ID = "agentbench/OS-v0"
LIVE_SANDBOXES = 256


def episode_rate(name: str, seconds: float, **options: object) -> float:
    """Play the reference solution, one episode after another. Returns episodes a second."""
    resets, steps, seeds = Stopwatch(), Stopwatch(), fresh_seeds()
    with gym.make(ENV_ID, **options) as env:
        env.reset(seed=next(seeds))
        start = time.perf_counter()
        while time.perf_counter() - start < seconds:
            resets.time(env.reset, seed=next(seeds))
            ended = False
            while not ended:
                _, _, terminated, truncated, info = steps.time(env.step, env.unwrapped.reference_reply())
                ended = terminated or truncated
            assert info["success"], info
        episodes = len(resets.samples)
        rate = episodes / (time.perf_counter() - start)
    show(f"{name}: reset, median", duration(resets.median))
    show(f"{name}: step, median", duration(steps.median))
    show(f"{name}: episodes a second", f"{rate:.1f}", f"{episodes} episodes, {duration(1 / rate)} each")
    return rate


def bare_docker_rate(image: str, seconds: float) -> float:
    """The least that a container per episode can cost: start it, run `true` once, kill it. No task and no grading."""
    import docker

    client, episodes, start = docker.from_env(), 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        container = client.containers.run(image, ["sleep", "60"], detach=True, network_mode="none", auto_remove=True)
        container.exec_run(["true"])
        container.remove(force=True)
        episodes += 1
    rate = episodes / (time.perf_counter() - start)
    show("bare Docker (run, exec true, kill): a second", f"{rate:.1f}", f"{duration(1 / rate)} each")
    return rate


def live_memory() -> None:
    """The memory of every process below this one, with each sandbox in the middle of an episode."""
    envs = [gym.make(ENV_ID, sandbox="namespace") for _ in range(LIVE_SANDBOXES)]
    for env, seed in zip(envs, fresh_seeds(), strict=False):
        env.reset(seed=seed)
        env.step("Act: bash\n```bash\nls\n```")
    total = 0
    for process in psutil.Process().children(recursive=True):
        try:
            total += process.memory_full_info().pss
        except psutil.NoSuchProcess:
            continue
    show(f"PSS of each of {LIVE_SANDBOXES} live sandboxes", f"{total / LIVE_SANDBOXES / 1e6:.2f} MB", "target: 5 MB")
    for env in envs:
        env.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--docker-image", help="an image with bash and GNU tools, in place of the default one")
    parser.add_argument("--seconds", type=float, default=10, help="how long each rate is measured")
    arguments = parser.parse_args()

    show("gym.make to the first observation, fresh process", duration(first_observation(ENV_ID)))
    rate = episode_rate("namespace", arguments.seconds, sandbox="namespace")
    try:
        image = describe("docker", image=arguments.docker_image)["image"]
    except agent_envs.BackendError as error:
        show("Docker", "not measured", str(error))
    else:
        docker_rate = episode_rate("docker", arguments.seconds, sandbox="docker", image=arguments.docker_image)
        bare_rate = bare_docker_rate(image, arguments.seconds)
        show("namespace against docker, the same tasks", f"{rate / docker_rate:.1f} times", "target: 20")
        show("namespace against bare Docker", f"{rate / bare_rate:.1f} times")
    try:
        live_memory()
    except psutil.AccessDenied:
        show("PSS", "not measured", "only root may read the memory of a sandbox's first process")


if __name__ == "__main__":
    main()
