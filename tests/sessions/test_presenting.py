"""What is added to replies and events for the sake of a screen."""

import pytest

from miniworld.gateways.telnet.screen import Screen
from miniworld.sessions.emphasis import emphasis_in, runs_of
from miniworld.tui.narration import Narrator
from tests.gateways.support import INN
from tests.support import open_world, write_files

BELL = """
    ---
    location: Hall
    ---
    It is *very* old.

    ## Rules
    - When someone types "ring it"
      - Help: Call the innkeeper.
      - Tell: It says **dong**.
      - Tell others: {actor} rings it, *hard*.
"""
FILES = {**INN, "rooms/Hall.md": "A **long** hall, 2 * 3 yards.\n", "items/Bell.md": BELL}


@pytest.fixture
async def inn(tmp_path):
    async with open_world(write_files(tmp_path / "inn", FILES), live=True) as stage:
        yield stage


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("A **big** *red* door", "A <bold>big <italic>red door"),
        ("***All*** of __it__, _now_", "<bold italic>All of <bold>it, <italic>now"),
        ("**a *b* c**.", "<bold>a <bold italic>b<bold> c."),
        ("*two\nlines* here", "<italic>two\n<italic>lines here"),
        ("**茶室** and **café**", "<bold>茶室 and <bold>café"),
        (r"5 \* 3", "5 * 3"),
        ("2 * 3 * 4, snake_case_name, **open, `*code*`", None),
        ("* one\n* two\n\n***", None),
        ("*one\n\ntwo*", None),
        ("*<b>x</b> [red]y* &amp;", "<italic><b>x</b> [red]y &amp;"),
    ],
)
def test_markdown_emphasis_is_read_and_nothing_else(typed, shown):
    runs = runs_of(typed, emphasis_in([typed], typed))
    assert "".join(f"<{weight}>{words}" if weight else words for words, weight in runs) == (shown or typed)


async def test_an_authors_prose_has_emphasis_and_speech_has_none(inn):
    me, pat = inn.session(), inn.session("Pat")
    for line, passage in (("look", "**long**"), ("x bell", "*very*"), ("ring bell", "**dong**")):
        reply = await me.send(line)
        assert passage in reply.output and list(reply.data["emphasis"]) == [passage]
    assert [event["emphasis"] for event in pat.drain() if "rings" in event["text"]] == [
        {"*hard*": [("hard", "italic")]}
    ]
    for line in ("say A **long** day", "emote is *very* tired", "note Day -> so **long**"):
        assert "emphasis" not in (await me.send(line)).data
    assert not any("emphasis" in event for event in pat.drain())


async def test_the_tui_and_telnet_show_it(inn):
    reply = await inn.session().send("look")
    spans = [span for paragraph in Narrator().reply(reply, echoed=True) for span in paragraph.spans]
    assert [span.text for span in spans if span.weight == "bold" and not span.link] == ["Hall", "long"]
    assert "A \x1b[1mlong\x1b[0m hall, 2 * 3 yards." in Screen(80, colour=True).reply(reply)
    assert "A **long** hall" in Screen(80, colour=False).reply(reply)


async def test_those_whom_nobody_plays_are_marked(inn):
    inn.session("Bea")
    assert "Old Quin and Pat are offline." in await inn.do("look")
    inn.session("Old Quin")
    await inn.session().view("status")
    await inn.session("Bea").close()
    assert {"type": "changed"} in inn.session().drain()
    assert "Bea and Pat are offline." in await inn.do("look")


async def test_an_undo_is_told_once(inn):
    await inn.do("@create Pebble")
    inn.session().drain()
    assert "Undone" in await inn.do("@undo")
    events = [message for message in inn.session().drain() if message["type"] == "event"]
    assert events and all(event["own"] for event in events)


async def test_help_leads_with_the_worlds_own_verbs(inn):
    assert (await inn.do("help")).split("\n")[1] == "  `ring Bell`  Call the innkeeper."


async def test_a_world_with_no_agents_has_none_resting_and_guests_hear_of_no_machinery(inn):
    async def parts(name):
        return [part["text"] for part in (await inn.session(name).view("status"))["parts"].values()]

    await inn.do("@destroy Ada")
    inn.hub.report("model", "No model, so agents rest.", "error", public="Agents are resting.")
    inn.hub.report("memory", "memory ok", public="memory ok")
    assert (await parts("Wanda"), await parts("Pat")) == (["memory ok"], [])
    await inn.do("@spawn Pell -> You mend clocks.")
    assert await parts("Pat") == ["Agents are resting."]
