"""The one Chromium of this process. Playwright lives on a thread of its own, so callers may be on any other."""

from __future__ import annotations

import asyncio
import atexit
import os
import shutil
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from agent_envs.core.data import cache_dir
from agent_envs.core.errors import AgentEnvsError, BackendError, SetupError, require

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Playwright

T = TypeVar("T")

SETTING = "AGENT_ENVS_CHROMIUM"
WIDTH, HEIGHT = 1024, 768

# The headless shell comes first because it opens a context in a fraction of the full browser's time.
_PROGRAMS = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")
_FIX = (
    "Install Chromium with `apt-get install chromium-headless-shell` or `playwright install --with-deps chromium`, "
    f"or set {SETTING} to the program's path."
)
_ARGUMENTS = (
    # Pages are served from Python, so the browser needs no address at all. This also stops what routing cannot see.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-smooth-scrolling",
)
# A new frame for each page and a spare process for each context are a third of an episode's work. The switch replaces
# Playwright's own list, of which the headless shell, having no desktop features, needs only the last two.
_SHELL_ARGUMENTS = ("--disable-features=RenderDocument,SpareRendererForSitePerProcess,PaintHolding,HttpsUpgrades",)
_PATIENCE_SECONDS = 60
_EXIT_SECONDS = 5
_starting = threading.Lock()


def find_chromium() -> str | None:
    """The program in the setting, or else on PATH. None leaves it to Playwright's own install."""
    if chosen := os.environ.get(SETTING):
        if program := shutil.which(os.path.expanduser(chosen)):
            return program
        raise SetupError(f"{SETTING} is {chosen!r}, which is not a program. {_FIX}")
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


class Chromium:
    """Starts when it is first needed, and again after a crash."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._launching = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        threading.Thread(target=self._loop.run_forever, name="agent-envs-browser", daemon=True).start()
        atexit.register(self._exit)

    def run(self, work: Coroutine[Any, Any, T], seconds: float = _PATIENCE_SECONDS) -> T:
        """Do some work on Playwright's thread and wait for it."""
        if os.getpid() != self._pid:
            work.close()
            raise BackendError("This episode's browser belongs to the parent process. Call reset().")
        try:
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, seconds), self._loop).result()
        except AgentEnvsError:
            raise
        except TimeoutError as error:
            raise BackendError(f"The browser did not answer within {seconds} seconds.") from error
        except Exception as error:
            raise BackendError(f"The browser failed: {_headline(error)}") from error

    def discard(self, context: BrowserContext) -> None:
        """Close a context without waiting, so that a finaliser on any thread may ask for it."""
        if os.getpid() == self._pid:
            asyncio.run_coroutine_threadsafe(context.close(), self._loop)

    async def version(self) -> str:
        return (await self._running()).version

    async def new_context(self, **options: Any) -> BrowserContext:
        """A private, offline context."""
        options |= {"offline": True, "service_workers": "block", "accept_downloads": False}
        options |= {"viewport": {"width": WIDTH, "height": HEIGHT}, "locale": "en-US", "timezone_id": "UTC"}
        browser = await self._running()
        try:
            return await browser.new_context(**options)
        except Exception:  # A dead driver raises the bare class.
            return await (await self._running(broken=browser)).new_context(**options)

    async def _running(self, broken: Browser | None = None) -> Browser:
        async with self._launching:
            if self._browser is None or self._browser is broken:
                await self._stop()
                program = find_chromium()
                api = require("playwright.async_api")
                with _driver_settings():
                    self._playwright = playwright = await api.async_playwright().start()
                arguments = _ARGUMENTS + (_SHELL_ARGUMENTS if "headless-shell" in (program or "") else ())
                try:
                    self._browser = await playwright.chromium.launch(executable_path=program, args=arguments)
                except api.Error as error:
                    cause = f"{program} does not start" if program else "No working Chromium was found"
                    raise SetupError(f"{cause} ({_headline(error)}). {_FIX}") from error
            return self._browser

    async def _stop(self) -> None:
        browser, playwright, self._browser, self._playwright = self._browser, self._playwright, None, None
        for stop in (browser and browser.close, playwright and playwright.stop):
            if stop:
                with suppress(Exception):  # Either may be dead already.
                    await asyncio.wait_for(stop(), _EXIT_SECONDS)

    def _exit(self) -> None:
        # If this never runs, Playwright's driver sees its pipe close and removes the browser and its files.
        with suppress(BackendError):
            self.run(self._stop())


@contextmanager
def _driver_settings() -> Iterator[None]:
    """Playwright's Node process takes settings only from our variables, so they are set just while it starts."""
    settings = {
        # Else V8 goes on doubling its young heap for hundreds of episodes. The user's own options come last, and win.
        "NODE_OPTIONS": f"--max-semi-space-size=2 {os.environ.get('NODE_OPTIONS', '')}",
        "NODE_COMPILE_CACHE": str(cache_dir() / "playwright-driver"),
    }
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


def _headline(error: Exception) -> str:
    return str(error).partition("\n")[0] or repr(error)


@cache
def _of_process(pid: int) -> Chromium:
    return Chromium()


def chromium() -> Chromium:
    """This process's browser."""
    with _starting:
        return _of_process(os.getpid())
