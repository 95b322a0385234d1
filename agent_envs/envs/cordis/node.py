"""Changes carried out by the real npm package cordis, in a Node process."""

import json
import select
import shutil
import subprocess
import weakref
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent_envs.core.data import build_once
from agent_envs.core.errors import BackendError, SetupError
from agent_envs.envs.cordis.components import Change
from agent_envs.envs.cordis.forecast import Forecast, Slot

CORDIS_VERSION = "4.0.0-rc.11"
CACHE_FOLDER = f"cordis-{CORDIS_VERSION}"

_INSTALL_SECONDS = 120
_REPLY_SECONDS = 60


def _program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise SetupError(f'runtime="node" needs Node.js 20 or later with npm, and {name} is not on the PATH.')


def _install(folder: Path) -> None:
    package = f"cordis@{CORDIS_VERSION}"
    flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--fetch-retries=0"]
    command = [_program("npm"), "install", "--prefix", str(folder), "--fetch-timeout=10000", *flags, package]
    try:
        subprocess.run(command, check=True, capture_output=True, timeout=_INSTALL_SECONDS)
    except subprocess.SubprocessError as error:
        fix = f"npm install --prefix {folder.with_name(CACHE_FOLDER)} {package}"
        raise SetupError(f"npm could not install {package}. With a network, run: {fix}") from error


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError), process:  # Leaving it closes the pipes.
        process.wait()


class NodeRuntime:
    """Does what `Forecast.after` does, with Cordis deciding what stops, what starts and what may finish when.

    The process starts on first use and keeps no state between changes, so a copy simply starts its own.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "NodeRuntime":
        return NodeRuntime()

    def start(self) -> "subprocess.Popen[bytes]":
        """The Node process. The first use on a machine installs Cordis into the cache."""
        if self._process is None:
            node = _program("node")
            module = build_once(CACHE_FOLDER, _install).resolve() / "node_modules/cordis/lib/index.js"
            command = [node, str(Path(__file__).with_name("host.mjs")), module.as_uri()]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._finalize = weakref.finalize(self, _stop, self._process)
        return self._process

    def close(self) -> None:
        if self._process is not None:
            self._finalize()
            self._process = None

    def after(self, forecast: Forecast, change: Change) -> Forecast:
        """Run a change once for each writer that competes for a slot, holding its cleanup back, and join the runs."""
        system = forecast.system
        runs = [self.run(forecast, change)]
        stopped = [system.components[system.index[name]] for name in runs[0]["stopped"]]
        writers = Counter(op.slot for component in stopped for op in component.effect)
        for held in stopped:
            if any(writers[op.slot] > 1 for op in held.effect):
                runs.append(self.run(forecast, change, [other.name for other in stopped if other is not held]))
        running = system.members(runs[0]["running"])
        slots = {}
        for slot, writes in system.writes.items():
            cleanups = []
            for position in writes:
                writer = system.components[position]
                if running >> position & 1 and writer.cleanup != "throw":
                    sources = (run["remembered"][writer.name][slot] for run in runs)
                    left = [[system.defaults[slot]]] if writer.cleanup == "reset" else sources
                    cleanups.append((position, frozenset().union(*left)))
            slots[slot] = Slot(frozenset().union(*(run["values"][slot] for run in runs)), tuple(cleanups))
        return Forecast(system, running, slots, forecast.fired + system.fired_by(system.members(runs[0]["fired"])))

    def run(self, forecast: Forecast, change: Change, order: Sequence[str] = ()) -> dict[str, Any]:
        """One change under one order. Of the cleanups that Cordis has begun, the earliest in `order` finishes next."""
        system = forecast.system
        system.reach(forecast.running, change)  # Raises for an illegal change.
        remembered: dict[str, dict[str, list[int]]] = {}
        for name, slot in forecast.slots.items():
            for position, values in slot.cleanups:
                remembered.setdefault(system.components[position].name, {})[name] = list(values)
        request = {
            "plugins": [
                component._asdict() | {"effect": None, "writes": {op.slot: [op.value] for op in component.effect}}
                for component in system.components
            ],
            "defaults": {slot: [value] for slot, value in system.defaults.items()},
            "running": system.names(forecast.running),
            "values": {slot: list(values) for slot, values in forecast.values.items()},
            "remembered": remembered,
            "change": change._asdict(),
            "order": list(order),
        }
        try:
            return self._ask(request)
        except BaseException:
            self.close()  # A late answer must not be taken for that of the next request.
            raise

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        process = self.start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            poller = select.poll()
            poller.register(process.stdout, select.POLLIN)
            if not poller.poll(_REPLY_SECONDS * 1000):
                raise BackendError(f"Cordis did not settle within {_REPLY_SECONDS} seconds.")
            answer: dict[str, Any] = json.loads(process.stdout.readline())
        except (OSError, ValueError) as error:
            raise BackendError("The Node process that runs Cordis has ended.") from error
        if "error" in answer:
            raise BackendError(f"Cordis failed: {answer['error']}")
        return answer
