"""One episode's browser context. All of its methods run on Playwright's thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from agent_envs.core.errors import BackendError
from agent_envs.envs.web.live import snapshot

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page, Route

T = TypeVar("T")

ORIGIN = "http://site.test"

#: The page's clock moves this far after each action.
_ACTION_MILLISECONDS = 1000
_NO_CONTENT = 204


class Resource(NamedTuple):
    body: bytes
    content_type: str


#: Answers a path with its query, given whether the browser would leave its page for it. None refuses.
Server = Callable[[str, bool], Resource | None]


@cache
def _page_script() -> str:
    return Path(__file__).with_name("page.js").read_text(encoding="utf-8")


class Tab:
    """A page that can reach nothing but `serve`. Actions return why they could not be done, or ""."""

    def __init__(self, context: BrowserContext, serve: Server) -> None:
        self.context = context
        self._serve = serve
        #: Counts the documents loaded. Node ids are unique only within one.
        self.document = 0
        self._loaded = asyncio.Event()
        self._loaded.set()
        self._fault: asyncio.Future[str] | None = None

    async def open(self, path: str) -> None:
        self._fault = asyncio.get_running_loop().create_future()
        await asyncio.gather(self.context.add_init_script(_page_script()), self.context.route("**/*", self._route))
        self._page = await self.context.new_page()
        self._page.on("crash", lambda _: self._fail("The browser's page crashed."))
        self._page.on("close", lambda _: self._fail("The browser crashed or was closed."))
        self.context.on("page", _close_popup)
        await self._page.goto(ORIGIN + path)
        self._session = await self.context.new_cdp_session(self._page)
        self._session.on("Page.frameRequestedNavigation", self._navigation_requested)
        self._session.on("Page.frameNavigated", self._navigated)
        self._session.on("Page.frameStoppedLoading", lambda _: self._loaded.set())
        await self._session.send("Page.enable")

    async def guarded(self, work: Coroutine[Any, Any, T]) -> T:
        """The result of some work, unless the page dies first: a dead page leaves some requests unanswered."""
        assert self._fault is not None
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait((task, self._fault), return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                task.result()
            if self._fault.done():
                raise BackendError(self._fault.result())
            return task.result()
        finally:
            task.cancel()

    def _fail(self, reason: str) -> None:
        if self._fault and not self._fault.done():
            self._fault.set_result(reason)

    async def _route(self, route: Route) -> None:
        url, navigation = route.request.url, route.request.is_navigation_request()
        try:
            resource = self._serve(url.removeprefix(ORIGIN), navigation) if url.startswith(f"{ORIGIN}/") else None
        except Exception as error:
            self._fail(f"The site failed to answer {url}: {error!r}")
            resource = None
        if resource:
            await route.fulfill(body=resource.body, content_type=resource.content_type)
        elif navigation:
            await route.fulfill(status=_NO_CONTENT)  # Unlike an error, this leaves the browser on its page.
        else:
            await route.abort()

    def _navigation_requested(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab":
            self._loaded.clear()

    def _navigated(self, event: dict[str, Any]) -> None:
        self.document += "parentId" not in event["frame"]

    async def evaluate(self, expression: str) -> Any:
        return await self._script("Runtime.evaluate", {"expression": expression, "awaitPromise": True})

    async def _script(self, method: str, arguments: dict[str, Any]) -> Any:
        answer = await self._session.send(method, arguments | {"returnByValue": True})
        if "exceptionDetails" in answer:
            raise BackendError(f"A script failed in the page: {answer['result'].get('description')}")
        return answer["result"].get("value")

    async def look(self) -> dict[str, Any]:
        """Let the page come to rest, and take its DOM snapshot."""
        # The page answers in order, so once it has, a navigation that the last action began is known.
        await self._session.send("Page.enable")
        await self._loaded.wait()
        await self.evaluate(f"agentEnvs.settle({_ACTION_MILLISECONDS})")
        return await self._session.send("DOMSnapshot.captureSnapshot", snapshot.REQUEST)

    async def screenshot(self) -> bytes:
        return await self._page.screenshot(caret="initial")

    async def _act(self, node_id: int, name: str, text: str = "") -> dict[str, Any]:
        node = await self._session.send("DOM.resolveNode", {"backendNodeId": node_id})
        call = {
            "objectId": node["object"]["objectId"],
            "functionDeclaration": "function (name, text) { return agentEnvs.act(this, name, text) }",
            "arguments": [{"value": name}, {"value": text}],
        }
        return {"refusal": "", **await self._script("Runtime.callFunctionOn", call)}

    async def click(self, node_id: int) -> str:
        point = await self._act(node_id, "aim")
        if not point["refusal"]:
            await self._page.mouse.click(point["x"], point["y"])
        return str(point["refusal"])

    async def type(self, node_id: int, text: str) -> str:
        field = await self._act(node_id, "focus", text)
        if field.get("needsKeys"):
            await (self._page.keyboard.insert_text(text) if text else self._page.keyboard.press("Delete"))
        return str(field["refusal"])

    async def select(self, node_id: int, option: str) -> str:
        return str((await self._act(node_id, "choose", option))["refusal"])

    async def press(self, key: str) -> str:
        await self._page.keyboard.press(key)
        return ""

    async def back(self) -> str:
        history = await self._session.send("Page.getNavigationHistory")
        if not any(entry["url"].startswith(ORIGIN) for entry in history["entries"][: history["currentIndex"]]):
            return "this is the first page"
        await self._page.go_back()
        return ""


async def _close_popup(page: Page) -> None:
    await page.close()
