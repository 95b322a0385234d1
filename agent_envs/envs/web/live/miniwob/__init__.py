"""Tasks on the pages of the `miniwob` package (MiniWoB++), graded by the pages' own checkers."""

import base64
import importlib.metadata
import importlib.util
import mimetypes
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from agent_envs.core.actions import Call
from agent_envs.core.errors import SetupError
from agent_envs.envs.web.live.miniwob import clicking, entering
from agent_envs.envs.web.live.miniwob.viewer import next_call
from agent_envs.envs.web.live.screen import Screen
from agent_envs.envs.web.live.tab import Resource, Tab
from agent_envs.envs.web.live.tasks import Episode, LiveTask, Verdict

#: A page is listed only if a script solves it from what an agent sees.
_SCRIPTS = clicking.SCRIPTS | entering.SCRIPTS
PAGES = tuple(sorted(_SCRIPTS))
_LISTED_SEEDS = 5
_TASK_ID = re.compile(r"([a-z0-9-]+)/(0|[1-9][0-9]{0,14})")
_STYLE_IMAGE = re.compile(rb"""url\(["']?([\w./-]+\.png)["']?\)""")

_START = """(() => {
  Math.seedrandom(%d);
  core.EPISODE_MAX_TIME = 1e9;
  core.startEpisodeReal();
  for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
  const goal = core.getUtterance();
  return goal.utterance ?? goal;
})()"""


@cache
def _folder() -> Path:
    # Importing the package would import Selenium, and only its pages are needed.
    package = importlib.util.find_spec("miniwob")
    if package is None or package.origin is None:
        raise SetupError("The package miniwob is missing. Install it with: pip install 'agent-envs[miniwob]'")
    return Path(package.origin).resolve().parent / "html"


@lru_cache(maxsize=512)
def _resource(path: Path) -> Resource | None:
    file = path.resolve()
    if not file.is_relative_to(_folder()) or not file.is_file():
        return None
    body = file.read_bytes()
    if file.suffix in (".html", ".css"):
        # An icon that is fetched when the mouse arrives has no size when the click lands, so icons are inlined.
        body = _STYLE_IMAGE.sub(lambda url: _inlined(file.parent / url[1].decode()), body)
    return Resource(body, f"{mimetypes.guess_type(file)[0] or 'text/plain'}; charset=utf-8")


def _inlined(image: Path) -> bytes:
    found = _resource(image)
    return b"url(data:image/png;base64,%s)" % base64.b64encode(found.body) if found else b"none"


def version() -> str:
    _folder()
    return importlib.metadata.version("miniwob")


class Task(NamedTuple):
    page: str
    seed: int

    @property
    def tags(self) -> Mapping[str, str]:
        return {"family": self.page, "cluster": self.page}

    def new_episode(self) -> Episode:
        return _Episode(self)

    def reference(self, goal: str, screens: Sequence[Screen]) -> Call:
        return next_call(_SCRIPTS[self.page], goal, screens)


class Tasks(Mapping[str, LiveTask]):
    """Ids are `page/seed`. A few seeds of each page are listed, and any other is accepted."""

    def __init__(self) -> None:
        _folder()

    def __getitem__(self, task_id: str) -> LiveTask:
        parts = _TASK_ID.fullmatch(task_id)
        if parts is None or parts[1] not in _SCRIPTS:
            raise KeyError(task_id)
        return Task(parts[1], int(parts[2]))

    def __iter__(self) -> Iterator[str]:
        return (f"{page}/{seed}" for seed in range(_LISTED_SEEDS) for page in PAGES)

    def __len__(self) -> int:
        return _LISTED_SEEDS * len(PAGES)


class _Episode:
    def __init__(self, task: Task) -> None:
        self.path = f"/miniwob/{task.page}.html"
        self._seed = task.seed
        self._started = False

    def serve(self, path: str, navigation: bool) -> Resource | None:
        # Loading the page again, as Enter in a form would, would throw the problem away.
        if navigation and self._started:
            return None
        return _resource(_folder() / unquote(urlsplit(path).path).lstrip("/"))

    async def start(self, tab: Tab) -> str:
        self._started = True
        return str(await tab.evaluate(_START % self._seed))

    async def verdict(self, tab: Tab) -> Verdict:
        # The raw reward does not shrink with time. Below 1, it is partial credit for a wrong answer.
        over, reward = await tab.evaluate("[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]")
        return Verdict(over and (reward or 0) >= 1, over)
