"""Drives headless Chromium through its DevTools protocol."""

import asyncio
import itertools
import json
import shutil
from contextlib import asynccontextmanager, suppress

import aiohttp

from tests.gateways.support import PATIENCE, printed, running

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-port=0",
]
_NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Tab:
    def __init__(self, browser, session):
        self._browser, self._session = browser, session

    async def call(self, method, **params):
        return await self._browser.call(method, self._session, **params)

    async def evaluate(self, script):
        answer = await self.call("Runtime.evaluate", expression=script, returnByValue=True)
        return answer["result"].get("value")

    async def shows(self, text, where="body"):
        seen = ""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while text not in seen:
                    await asyncio.sleep(0.02)
                    seen = (
                        await self.evaluate(f"document.querySelector({json.dumps(where)})?.innerText") or ""
                    )
        assert text in seen
        return seen

    async def type(self, text):
        """Into whatever has the focus, and then Enter."""
        await self.call("Input.insertText", text=text)
        await self.call(
            "Input.dispatchKeyEvent", type="keyDown", key="Enter", text="\r", windowsVirtualKeyCode=13
        )

    async def click(self, label):
        buttons = "[...document.querySelectorAll('button')]"
        await self.evaluate(f"{buttons}.find(one => one.innerText.startsWith({json.dumps(label)})).click()")


class Browser:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)
        self.requested, self.errors = [], []

    async def call(self, method, session=None, **params):
        id = next(self._ids)
        where = {"sessionId": session} if session else {}
        await self._socket.send_json({"id": id, "method": method, "params": params, **where})
        while (message := await self._socket.receive_json(timeout=PATIENCE)).get("id") != id:
            if message.get("method") == "Network.requestWillBeSent":
                self.requested.append(message["params"]["request"]["url"])
            elif message.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded"):
                self.errors.append(message["params"])
        return message["result"]

    async def open(self, url):
        target = await self.call("Target.createTarget", url="about:blank", newWindow=True)
        tab = Tab(self, (await self.call("Target.attachToTarget", flatten=True, **target))["sessionId"])
        for domain in ("Network", "Runtime", "Log"):
            await tab.call(f"{domain}.enable")
        await tab.call("Emulation.setFocusEmulationEnabled", enabled=True)
        await tab.call("Page.navigate", url=url)
        return tab


@asynccontextmanager
async def chromium(profile):
    async with running(
        PROGRAM, *_FLAGS, _NO_OTHER_HOSTS, f"--user-data-dir={profile}", "about:blank"
    ) as process:
        address = (await printed(process.stderr, "DevTools listening on")).split()[-1]
        async with aiohttp.ClientSession() as http, http.ws_connect(address, max_msg_size=0) as socket:
            try:
                yield Browser(socket)
            finally:
                await socket.send_json({"id": 0, "method": "Browser.close"})
                await asyncio.wait_for(process.wait(), PATIENCE)
