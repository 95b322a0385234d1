"""The runner's own cost: `python -m benchmarks.runner [--peer-python PYTHON_WITH_INSPECT_AI]`."""

import argparse
import asyncio
import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import agent_envs
from agent_envs.baselines import OpenAIPolicy
from benchmarks.timing import Stopwatch, duration, show
from benchmarks.trivial import TRIVIAL, TURNS

REPLY = "Action: wait"
IN_FLIGHT = 256
WAVES = 3

INSPECT = f"""
import resource, sys, tempfile, time
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import solver

def instant(*arguments):
    output = ModelOutput.from_content("mockllm", {REPLY!r})
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

@solver
def turns():
    async def solve(state, generate):
        for _ in range({TURNS}):
            state = await generate(state)
            state.messages.append(ChatMessageUser(content="Time passes."))
        return state
    return solve

for samples in (5, 200):
    dataset = [Sample(input="Wait.", target="wait") for _ in range(samples)]
    task = Task(dataset=dataset, solver=turns(), scorer=includes())
    with tempfile.TemporaryDirectory() as logs:
        start = time.perf_counter()
        (log,) = eval(task, model=get_model("mockllm/model", custom_outputs=instant), log_dir=logs, display="none")
        seconds = time.perf_counter() - start
assert log.status == "success", log.error
print(seconds / samples / {TURNS}, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def instant(messages):
    return REPLY


async def instant_async(messages):
    return REPLY


def seconds_for(policy, episodes, **options):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        report = agent_envs.evaluate(TRIVIAL, policy, episodes=episodes, out=folder, progress=False, **options)
        assert report["runs"][0]["environments"][TRIVIAL]["scored"] == episodes
        return time.perf_counter() - start


def cost_of_a_turn(peer_python):
    seconds_for(instant, 5)
    ours = seconds_for(instant, 200) / 200 / TURNS
    show("turn, instant policy, 200 episodes, stored", duration(ours), f"{resident_mib():.0f} MiB")
    show("turn, instant policy, 5,000 episodes", duration(seconds_for(instant, 5000) / 5000 / TURNS))
    show("turn, instant async policy, 5,000 episodes", duration(seconds_for(instant_async, 5000) / 5000 / TURNS))
    if peer_python:
        theirs, memory = map(float, subprocess.check_output([peer_python, "-c", INSPECT]).split()[-2:])
        show("turn, Inspect AI, 200 samples, logs on", duration(theirs), f"{memory:.0f} MiB; {theirs / ours:.0f}x ours")


def serve_slowly(ports):
    """An OpenAI-compatible server that takes a second over each reply."""
    body = json.dumps({"choices": [{"message": {"content": REPLY}, "finish_reason": "stop"}]})
    response = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"

    async def answer(reader, writer):
        while head := await reader.readuntil(b"\r\n\r\n"):
            await reader.readexactly(int(head.lower().partition(b"content-length:")[2].split()[0]))
            await asyncio.sleep(1)
            writer.write(response.encode())

    async def serve():
        asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)  # Clients hang up at the end.
        server = await asyncio.start_server(answer, "127.0.0.1", backlog=1024)
        ports.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(serve())


def rate_against_a_slow_server():
    ports = multiprocessing.Queue()
    server = multiprocessing.Process(target=serve_slowly, args=(ports,), daemon=True)
    server.start()
    policy = OpenAIPolicy("slow", f"http://127.0.0.1:{ports.get()}/v1")
    seconds = seconds_for(policy, IN_FLIGHT * WAVES, concurrency=IN_FLIGHT)
    server.kill()
    show(f"{IN_FLIGHT} in flight, 1 s a reply: share of the ideal rate", f"{WAVES * TURNS / seconds:.1%}")


def resident_mib():
    return psutil.Process().memory_info().rss / 2**20


def memory_over_a_long_run(episodes=100_000):
    seen, sizes = iter(range(episodes * TURNS)), []

    def watching(messages):
        if next(seen) % (episodes * TURNS // 20) == 0:
            sizes.append(resident_mib())
        return REPLY

    seconds_for(watching, episodes)
    note = f"{resident_mib():.0f} MiB after the report"
    show(f"memory at 5% and 95% of {episodes:,} episodes", f"{sizes[1]:.0f}, {sizes[-1]:.0f} MiB", note)


def time_to_help():
    stopwatch = Stopwatch()
    for _ in range(9):
        stopwatch.time(subprocess.check_output, [Path(sys.executable).with_name("agent-envs"), "--help"])
    show("agent-envs --help", duration(stopwatch.median))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python that has inspect-ai")
    cost_of_a_turn(parser.parse_args().peer_python)
    memory_over_a_long_run()
    rate_against_a_slow_server()
    time_to_help()
