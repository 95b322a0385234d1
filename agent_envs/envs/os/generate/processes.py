"""Families about running processes. The reference reads /proc, since `ps` is not a base tool."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_envs.envs.os.generate.draw import Draw, Family, Goal
from agent_envs.envs.os.generate.graders import RunningAre

#: Closing its output tells the set-up script that it has started. It then waits on a pipe that nobody writes to.
_WORKER = "#!/bin/bash\nexec > /dev/null 2>&1\nread -r <> {root}/idle\n"


class _Worker(NamedTuple):
    script: str
    queue: str
    port: int
    token: int
    spool: str

    @property
    def command(self) -> tuple[str, ...]:
        return self.script, "--queue", self.queue, "--port", str(self.port)


def _start_workers(d: Draw) -> list[_Worker]:
    scripts = [d.add(f"{d.root}/bin/{d.stem()}", _WORKER.format(root=d.root), 0o755) for _ in range(2)]
    queues = d.some(d.words.folders, 3)
    ports = d.rng.sample(range(2000, 9000), d.rng.randint(4, 6))
    workers = [
        _Worker(
            d.rng.choice(scripts),
            d.rng.choice(queues),
            port,
            d.rng.randrange(100_000, 1_000_000),
            d.add(f"{d.root}/spool/{d.stem()}", d.prose(1)),
        )
        for port in ports
    ]
    launches = "".join(f"JOB_TOKEN={w.token} {' '.join(w.command)} 3< {w.spool} &\n" for w in workers)
    d.init.append(f'mkfifo {d.root}/idle && : "$(\n{launches})"')
    return workers


def _each_worker(d: Draw, body: str) -> str:
    """A loop in which `$process` is a worker's folder in /proc, and `$3` and `$5` are its queue and port."""
    return (
        "for process in /proc/[0-9]*; do\n"
        "    mapfile -d '' words 2> /dev/null < $process/cmdline || continue\n"
        '    set -- "${words[@]:1}"\n'
        f"    if [[ $1 == {d.root}/bin/* ]]; then {body}; fi\n"
        "done"
    )


def _list_workers(d: Draw) -> str:
    return _each_worker(d, 'echo "$@"') + " | sort"


def highest_port(d: Draw) -> Iterator[Goal]:
    workers = _start_workers(d)
    for queue in dict.fromkeys(worker.queue for worker in workers):
        question = d.say(
            f"Several programs from {d.root}/bin are running. What is the highest --port among those started with "
            f"--queue {queue}?",
            f"Look at the running processes of the scripts in {d.root}/bin that serve the queue {queue}. What is the "
            "largest port on their command lines?",
            f"Of the live workers out of {d.root}/bin whose arguments name the queue {queue}, which port number is "
            "the greatest?",
        )
        port = max(worker.port for worker in workers if worker.queue == queue)
        yield d.ask(question, port, f"{_list_workers(d)} | grep -e '--queue {queue} ' | sed 's/.* //' | sort | tail -1")


def process_environment(d: Draw) -> Iterator[Goal]:
    for worker in _start_workers(d):
        question = d.say(
            f"A program from {d.root}/bin is running with --port {worker.port}. What is JOB_TOKEN in its environment?",
            f"Find the running script of {d.root}/bin that was given --port {worker.port}, and tell me the value of "
            "its environment variable JOB_TOKEN.",
            f"Which JOB_TOKEN did the live worker from {d.root}/bin with the argument --port {worker.port} inherit?",
        )
        body = f"[ $5 != {worker.port} ] || tr '\\0' '\\n' < $process/environ | sed -n 's/^JOB_TOKEN=//p'"
        yield d.ask(question, worker.token, _each_worker(d, body))


def holder_of_file(d: Draw) -> Iterator[Goal]:
    for worker in _start_workers(d):
        question = d.say(
            f"One running program from {d.root}/bin has {worker.spool} open. What is its --port argument?",
            f"Which process holds the file {worker.spool} open? Tell me the port on its command line.",
            f"A live worker keeps a descriptor on {worker.spool}. With which --port was it launched?",
        )
        body = f"for open in $process/fd/*; do [ ! $open -ef {worker.spool} ] || echo $5; done"
        yield d.ask(question, worker.port, _each_worker(d, body))


def stop_workers(d: Draw) -> Iterator[Goal]:
    workers = _start_workers(d)
    queues = list(dict.fromkeys(worker.queue for worker in workers))
    for count in range(1, len(queues)):
        names = " or ".join(queues[:count])
        request = d.say(
            f"Stop every running program from {d.root}/bin whose --queue is {names}. The others must keep running.",
            f"End the processes of the scripts in {d.root}/bin that serve the queue {names}, and no other process.",
            f"Workers out of {d.root}/bin with {names} as their queue are stuck. Terminate them, sparing the rest.",
        )
        survivors = frozenset(worker.command for worker in workers if worker.queue not in queues[:count])
        body = f"case $3 in {'|'.join(queues[:count])}) kill ${{process#/proc/}};; esac"
        yield Goal(request, RunningAre(f"{d.root}/bin", survivors), (_each_worker(d, body),))


FAMILIES: dict[Family, tuple[int, ...]] = {
    highest_port: (2, 3),
    stop_workers: (3, 4),
    process_environment: (4,),
    holder_of_file: (5,),
}
