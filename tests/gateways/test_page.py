"""The page in a real Chromium, at the sizes of a desktop and of a phone."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

import pytest

from tests.gateways.browser import AXE, DESKTOP, PHONE
from tests.gateways.support import INN, until
from tests.support import write_files

NAME = "The Inn of the Seventh Happiness and Stables"
FILES = {
    **INN,
    "world.md": INN["world.md"].replace("The Inn", f"{NAME}\nclock: 2026-03-01T09:00:00"),
    "rooms/Yard.md": """
        ---
        exits: {south: Hall, north: Lane, east: Mews, west: Well}
        ---
        **Wet** *cobbles* <i>.
    """,
    "rooms/Lane.md": "---\nexits: {south: Yard}\n---\nRuts.\n",
    "rooms/Mews.md": "---\nexits: {west: Yard}\n---\nStraw.\n",
    "rooms/Well.md": "---\nexits: {east: Yard}\n---\nDeep.\n",
}
MARKUP = '<img src="/x" onerror="document.title=1"> <b>{{7*7}}</b> &amp; **so** `so`'
DRAFT = "document.getElementById('line').value"
# The page's clock stands still, and moves only when a test moves it.
HAND_CLOCK = "window.now = 0; performance.now = () => window.now"
# Whatever is too small to touch, is cut short, or makes the page scroll sideways.
MISFITS = """[
  ...[...document.querySelectorAll('button, input')].filter((one) => one.checkVisibility())
    .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44),
  ...[...document.querySelectorAll('html, header, #name, #status, #story, #story pre')]
    .filter((one) => one.scrollWidth > one.clientWidth + 1),
].map((one) => one.outerHTML.slice(0, 120))"""


@pytest.fixture
def vault(tmp_path):
    return write_files(tmp_path / "inn", FILES)


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def size(request):
    return request.param


@pytest.fixture
async def tab(inn, chromium, size):
    """The page's door. The page must ask nothing of other hosts, and meet no error."""
    opened = await chromium.open(inn.url, size, script=HAND_CLOCK)
    await opened.shows("Just watch")
    yield opened
    assert chromium.requested and all(url.startswith(inn.url) for url in chromium.requested)
    assert not chromium.errors


async def sign_in(tab, inn, name):
    await tab.type(inn.key(name))
    await tab.shows("Exits:", "#story")


async def panel_shows(tab, text):
    if tab.is_phone:
        await tab.click("Who", "header")
    seen = await tab.shows(text, "#panel")
    if tab.is_phone:
        await tab.click("Who", "header")
    return seen


async def stands_in(tab, character, room):
    """Wait until the character's figure is drawn inside that room of the map."""
    await tab.until(f"""(() => {{
      const box = (selector) => document.querySelector(selector)?.getBoundingClientRect();
      const one = box('.figure[data-id="{character.id}"] .disc'), room = box('.room[data-key="{room.id}"]');
      return !!one && !!room && one.left > room.left && one.right < room.right
        && one.top > room.top && one.bottom < room.bottom;
    }})()""")


async def test_a_spectator_sees_the_world_live_and_nothing_private(tab, inn):
    await inn.play("> say Before anybody watched.\n> whisper Pat for you alone")
    await tab.click("Just watch")
    await tab.shows("Before anybody watched.", "#story")
    assert not await tab.evaluate("document.getElementById('line').checkVisibility()")
    await stands_in(tab, inn["Ada"], inn["Hall"])

    pat = await inn.connect("Pat")  # No event tells of this.
    await stands_in(tab, inn["Pat"], inn["Hall"])
    for line in ("take Lamp", "north", f"say {MARKUP}"):
        await pat.send(line)
    await stands_in(tab, inn["Pat"], inn["Yard"])
    await tab.shows(f'Pat says, "{MARKUP}"', "#story")
    await tab.shows(MARKUP, "#map")
    assert "Pat Yard" in await panel_shows(tab, "Yard")

    await inn.play("> up\n> say In private.")
    inn.runtime.keeper.pass_time(3 * 3600)
    await tab.evaluate("now = 3000")
    await tab.shows("12:0", "#clock")
    everything = await tab.evaluate("document.body.textContent")
    assert "for you alone" not in everything and "In private" not in everything
    assert "Study" not in await tab.shows("Yard", "#map")
    assert await tab.evaluate(MISFITS) == []

    await tab.click("Yard", "#map")
    await panel_shows(tab, "Wet cobbles <i>.")
    assert "Before anybody" not in await tab.shows("Pat says", "#story")
    await tab.click("Show every room")
    await tab.shows("Before anybody", "#story")
    await pat.close()
    await tab.until(f"""!document.querySelector('.figure[data-id="{inn["Pat"].id}"]')""")


async def test_a_guest_walks_talks_and_leaves(tab, inn):
    await tab.type("mw_wrong")
    await tab.shows("does not open this world")
    await sign_in(tab, inn, "Pat")
    await tab.shows("Bea, Old Quin and Wanda are offline.", "#story")
    assert (await panel_shows(tab, "offline")).count("offline") == 3
    inn.hub.report("memory", "memory ok", public="memory ok")

    await tab.type("say half a thou", enter=False)
    pressed = time.time()
    point = await tab.click("north", "#exits")
    await tab.shows("Lane", "#story")
    await tab.shows("south", "#exits")
    # The second half of a double click, which now falls on another room's exit.
    await tab.click_at(point, count=2, timestamp=pressed + 0.3)
    assert await tab.evaluate(DRAFT) == "say half a thou"
    await tab.type(f"ght {MARKUP}")
    await tab.shows(f'You say, "half a thought {MARKUP}"', "#story")
    assert inn["Pat"].room is inn["Yard"]
    marked = "[...document.querySelectorAll('#story :is(strong, em, i, b, img, code)')]"
    assert await tab.evaluate(f"{marked}.map((one) => one.outerHTML)") == [
        "<strong>Wet</strong>",
        "<em>cobbles</em>",
    ]
    await stands_in(tab, inn["Pat"], inn["Yard"])
    assert "Lane" not in await tab.shows("Hall", "#map")

    await tab.type("help")
    await tab.until(f"{marked}.some((one) => one.innerText == 'help <command>')")
    first = "[...document.querySelectorAll('#story > .typed')].at(-1).nextSibling"
    assert await tab.evaluate(
        f"{first}.getBoundingClientRect().top >= story.getBoundingClientRect().top - 40"
    )
    await tab.type("@teleport Lane")
    await tab.shows("Only a builder", "#story")
    await inn.do("@teleport Pat -> Mews")
    seen = await tab.shows("Straw.")
    assert "memory ok" not in seen and "`help" not in seen

    await stands_in(tab, inn["Pat"], inn["Mews"])
    await tab.evaluate("new Promise((done) => setTimeout(done, 600))")  # Past the time of a double click.
    await tab.click("Hall", "#map")
    await stands_in(tab, inn["Pat"], inn["Hall"])

    await tab.type("whisper Ada a secret", enter=False)
    await tab.click("Leave")
    await sign_in(tab, inn, "Bea")
    await tab.press("ArrowUp", 38)
    assert await tab.evaluate(DRAFT) == ""
    assert "half a thought" not in await tab.evaluate("document.body.textContent")
    await tab.call("Page.reload")
    await tab.shows("Bea", "#status")
    inn.keyring.revoke("Bea")
    await tab.shows("revoked", "#door")


async def test_a_new_builder_joins_a_room_to_the_world(tab, inn):
    await sign_in(tab, inn, "Bea")
    await tab.type("@dig Cellar -> Apples.")
    await tab.type("@exit down to Cellar")
    await tab.shows("Ask Wanda for the exit with @propose down to Cellar", "#story")
    await tab.type("@propose down to Cellar")
    await tab.shows("You ask Wanda", "#story")
    await inn.do("@approve Cellar")
    await tab.shows("Wanda approves", "#story")
    await tab.click("down", "#exits")
    await tab.shows("Exits: up (Hall)", "#story")

    await tab.type("@create Barrel")
    await tab.type("@undo")
    await tab.shows("Undone", "#story")
    await tab.type("@teleport Yard")
    await tab.type("map")
    seen = await tab.shows("┏", "#story")
    assert (seen.count("Undone"), seen.count("Wet cobbles")) == (1, 1)
    assert await tab.evaluate(MISFITS) == []


@asynccontextmanager
async def cable(port):
    """A way to the server whose connections can be made to drop all that is sent, and stay open."""
    lines, tasks = [], []

    async def carry(reader, writer, line):
        with suppress(OSError):
            while data := await reader.read(65536):
                if line["cut"]:
                    line["dropped"] = True
                else:
                    writer.write(data)
        if not line["cut"]:
            writer.close()

    async def join(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        lines.append(line := {"cut": False, "dropped": False, "ends": (writer, far_writer)})
        ways = (carry(reader, far_writer, line), carry(far_reader, writer, line))
        tasks.extend(map(asyncio.create_task, ways))

    server = await asyncio.start_server(join, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", lines
    finally:
        server.close()
        for end in (end for line in lines for end in line["ends"]):
            end.transport.abort()
        await asyncio.gather(*tasks)


async def test_a_cut_line_is_noticed_within_ten_seconds_and_the_selection_is_kept(inn, chromium, size):
    async with cable(int(inn.url.rpartition(":")[2])) as (url, lines):
        tab = await chromium.open(url, size, script=HAND_CLOCK)
        await tab.shows("Just watch")
        await sign_in(tab, inn, "Wanda")
        await tab.type("select Ada")
        await tab.shows("As Ada", "#status")
        for line in lines:
            line["cut"] = True
        await tab.evaluate("now = 3000; new Promise((done) => setTimeout(done, 1000))")
        await until(lambda: any(line["dropped"] for line in lines))
        await tab.evaluate("now = 9000")
        assert "Not everything" not in await tab.shows(
            "The connection was lost.\n\nConnected again.", "#story"
        )
        await tab.type("say Still me.")
        await tab.shows("You say", "#story")
        assert inn.runtime.weaver.history[-1].others_text == 'Ada says, "Still me."'


async def test_a_sentence_of_the_chronicle_opens_onto_its_events(tab, inn):
    await inn.play(f"> take lamp\n> give lamp to Ada\n> @event {MARKUP}")
    await tab.type(inn.key("Wanda"))
    await tab.shows("Exits:", "#story")
    await tab.evaluate("document.getElementById('show-chronicle').click()")
    await tab.shows(MARKUP, "#tales")
    await tab.evaluate("[...document.querySelectorAll('p .sentence')].at(-1).focus()")
    await tab.press("Enter", 13)
    await tab.shows("Hall Wanda gives the Lamp to Ada.", "#tales")
    assert await tab.evaluate("document.querySelectorAll('#drawings path.warm').length") == 1
    assert await tab.evaluate(MISFITS) == []
    assert not AXE.exists() or await tab.barriers() == []
    await tab.click("Close")
    await tab.until("!document.getElementById('chronicle').open")


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed; .ci/axe.sh fetches it")
async def test_axe_finds_no_serious_barrier(tab, inn):
    async def audit(scheme):
        await tab.prefer(scheme)
        assert await tab.barriers() == []
        assert await tab.evaluate(MISFITS) == []

    await audit("dark" if tab.is_phone else "light")
    await sign_in(tab, inn, "Pat")
    await inn.play("> say Pat, good day.\n> @event Thunder.\nBea> emote nods.")
    await tab.type("take moon")
    await tab.type("commands")
    await tab.shows("social:", "#story")
    await stands_in(tab, inn["Bea"], inn["Hall"])
    await audit("light")
    if tab.is_phone:
        await tab.click("Who", "header")
    await audit("dark")
    await tab.click("Leave")
    await tab.click("Just watch")
    await stands_in(tab, inn["Wanda"], inn["Hall"])
    await audit("dark" if tab.is_phone else "light")
