"""Drives headless Chromium through its DevTools protocol."""

import asyncio
import base64
import itertools
import json
import os
import shutil
import subprocess
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import aiohttp

from tests.gateways.support import PATIENCE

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
    "--disable-extensions",
    "--renderer-process-limit=2",
    # Headless, it has no mouse unless told so.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--remote-debugging-port=0",
]
_NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
AXE = _CACHE / "miniworld-tests/axe/node_modules/axe-core/axe.min.js"

DESKTOP = {"width": 1280, "height": 800, "mobile": False}
PHONE = {"width": 360, "height": 740, "mobile": True}

_CENTRE_OF_BUTTON = """(label, where) => {
  const one = [...document.querySelectorAll(`${where} button`)]
    .find((one) => one.checkVisibility() && one.innerText.includes(label));
  one?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = one?.getBoundingClientRect();
  return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}"""


class Tab:
    def __init__(self, browser, session, size):
        self._browser, self._session, self.is_phone = browser, session, size["mobile"]

    async def call(self, method, **params):
        return await self._browser.call(method, self._session, **params)

    async def evaluate(self, script):
        answer = await self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    async def until(self, script, holds=bool):
        """The script's value, once that holds."""
        value = None
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while not holds(value := await self.evaluate(script)):
                    await asyncio.sleep(0.05)
                return value
        raise AssertionError(f"{script} is still {value!r}; errors: {self._browser.errors}")

    async def shows(self, text, where="body"):
        script = f"document.querySelector({json.dumps(where)})?.innerText ?? ''"
        return await self.until(script, lambda seen: text in seen)

    async def type(self, text, *, enter=True):
        """Into the field that is in sight."""
        await self.evaluate(
            "[...document.querySelectorAll('input')].find((one) => one.checkVisibility()).focus()"
        )
        await self.call("Input.insertText", text=text)
        if enter:
            await self.press("Enter", 13, text="\r")

    async def press(self, key, code, **more):
        await self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, **more)

    async def click(self, label, where="body"):
        """Click or tap the middle of a button, and give that point."""
        point = await self.until(f"({_CENTRE_OF_BUTTON})({json.dumps(label)}, {json.dumps(where)})")
        await self.click_at(point)
        return point

    async def click_at(self, point, count=1, **more):
        if self.is_phone:
            await self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point], **more)
            await self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[], **more)
            return
        for type in ("mousePressed", "mouseReleased"):
            await self.call(
                "Input.dispatchMouseEvent", type=type, button="left", clickCount=count, **point, **more
            )

    async def prefer(self, scheme, motion="reduce"):
        features = {"prefers-color-scheme": scheme, "prefers-reduced-motion": motion}
        await self.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": name, "value": value} for name, value in features.items()],
        )

    async def barriers(self):
        """What axe-core finds that is serious or worse."""
        if not await self.evaluate("'axe' in window"):
            await self.evaluate(AXE.read_text("utf-8"))
        found = await self.evaluate("axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)")
        return [
            (each["id"], node["target"], node["failureSummary"])
            for each in found
            for node in each["nodes"]
            if each["impact"] in ("serious", "critical")
        ]

    async def picture(self):
        return base64.b64decode((await self.call("Page.captureScreenshot"))["data"])


class Browser:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)
        self.requested, self.errors, self.targets = [], [], []

    async def call(self, method, session=None, **params):
        id = next(self._ids)
        where = {"sessionId": session} if session else {}
        await self._socket.send_json({"id": id, "method": method, "params": params, **where})
        while (message := await self._socket.receive_json(timeout=PATIENCE)).get("id") != id:
            if message.get("method") == "Network.requestWillBeSent":
                self.requested.append(message["params"]["request"]["url"])
            elif message.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded"):
                self.errors.append(message["params"])
        assert "result" in message, message
        return message["result"]

    async def open(self, url, size=DESKTOP, *, script="", scale=1):
        """`script` runs before the page's own."""
        target = await self.call("Target.createTarget", url="about:blank")
        self.targets.append(target)
        tab = Tab(self, (await self.call("Target.attachToTarget", flatten=True, **target))["sessionId"], size)
        for domain in ("Network", "Runtime", "Log", "Page"):
            await tab.call(f"{domain}.enable")
        await tab.call("Emulation.setFocusEmulationEnabled", enabled=True)
        await tab.call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=scale, **size)
        await tab.call("Emulation.setTouchEmulationEnabled", enabled=size["mobile"])
        await tab.prefer("light")
        await tab.call("Page.addScriptToEvaluateOnNewDocument", source=script)
        await tab.call("Page.navigate", url=url)
        return tab


@contextmanager
def launched(profile):
    """Start Chromium, and give the address at which to drive it."""
    command = [PROGRAM, *_FLAGS, _NO_OTHER_HOSTS, f"--user-data-dir={profile}", "about:blank"]
    note, deadline = profile / "DevToolsActivePort", time.monotonic() + PATIENCE
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while len(found := note.read_text().split() if note.exists() else []) < 2:
                assert process.poll() is None and time.monotonic() < deadline, "Chromium did not start"
                time.sleep(0.05)
            yield f"ws://127.0.0.1:{found[0]}{found[1]}"
        finally:
            process.terminate()


@asynccontextmanager
async def driving(address):
    async with aiohttp.ClientSession() as http, http.ws_connect(address, max_msg_size=0) as socket:
        browser = Browser(socket)
        try:
            yield browser
        finally:
            for target in browser.targets:
                await browser.call("Target.closeTarget", **target)
