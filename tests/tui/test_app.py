"""The app, driven by keys and clicks on a real world."""

import asyncio
import json
import sys

import pytest
from textual import events

from miniworld.errors import UserError
from miniworld.tui import story
from miniworld.tui.app import MiniworldApp
from miniworld.tui.editor import edit_outside
from miniworld.tui.narration import note
from miniworld.tui.preferences import Preferences
from miniworld.tui.themes import DARK, LIGHT, speaker
from tests.fakes import FakeServer, ScriptedModel
from tests.support import open_world
from tests.tui.helpers import Desk, sitting_at, until


async def test_world_text_is_shown_as_typed_everywhere(stage):
    name = "[/ [bold]{name}"
    await stage.do(f"@spawn {name} -> You are [red]{{{{7*7}}}}.")
    await stage.do("@rename here -> [/] $accent [@click=app.quit]")
    async with sitting_at(stage.session(), (140, 40)) as desk:
        await desk.sees(f"● {name}", "─ [/] $accent [@click=app.quit] ─")
        await stage.do('say {{7*7}} [b]"so"  a\\b \\| \x1b[31mred\x1b]0;title\x07', name)
        await desk.sees(name + ' says, "{{7*7}} [b]"so"  a\\b | red"')
        desk.home.receive({"type": "notice", "text": "from\x1b[2J afar\x07"})
        await desk.sees("from afar")
        await desk.type(f"@imp {name}", f"{name} · why")
        desk.press("left")
        await desk.sees("You are [red]{{7*7}}.")
        await desk.go_back()
        await desk.type(f"select {name}", f"· as {name}")


async def test_typing_clicking_and_completing(stage):
    async with sitting_at(stage.session()) as desk:
        desk.press(*"lok", "enter", "n", "x", "backspace", "enter")
        await desk.sees("Did you mean `look`?", "● Eliza")
        assert stage.world.player.room.name == "The Garden"
        await desk.click("Who's here")
        await desk.click("lavender")
        desk.press(*"x", "space", "e", "tab")
        await until(lambda: desk.input.value == "x Eliza ")
        desk.press("up", "up")
        await until(lambda: desk.input.value == "lok")
        desk.press("down", "down")
        await until(lambda: desk.input.value == "x Eliza ")
        desk.press("escape", *"whe", "backspace", "tab", "tab", "tab")
        await desk.sees("where  whisper  who", "› whisper")
        desk.press("escape")
        await desk.click("Eliza is here")
        await desk.sees(stage["Eliza"].description[:30])
        await desk.click("south ")
        await until(lambda: stage.world.player.room.name == "The Lobby")
        desk.app.post_message(events.Paste("say two\nlines\x1b[31m"))
        await desk.sees("say two lines")
        await desk.click("Send")
        await desk.sees('You say, "two lines"')


async def test_scrollback_holds_still_reflows_and_copies_whole_lines(stage, monkeypatch):
    monkeypatch.setattr(story, "KEPT", 100)
    monkeypatch.setattr(story, "_SLACK", 20)
    long = "is a line that is long enough to be wrapped when the screen is as narrow as this one is"

    def tell(numbers):
        desk.story.tell(paragraph for number in numbers for paragraph in note(f"<{number}> {long}"))

    def top():
        return next(row for row in desk.rows if "<" in row).partition("<")[2].partition(">")[0]

    async with sitting_at(stage.session(), (80, 24)) as desk:
        await desk.sees("Exits:")
        tell(range(60))
        await desk.sees("<59>")
        desk.press("pageup")
        await desk.sees("↓ more")
        reading = top()
        tell(range(60, 200))
        await desk.sees("↓ 140 new")
        assert top() == reading
        await desk.pilot.resize_terminal(160, 24)
        await desk.sees(f"<{reading}> {long}")
        assert int(reading) - int(top()) in (0, 1)  # The top row may have been the end of the line before.
        await desk.pilot.resize_terminal(80, 24)
        desk.press("enter")
        await desk.sees("<199>")
        (x, y), (end_x, end_y) = desk.find("<198>"), desk.find("<199>")
        await desk.pilot.mouse_down(offset=(x, y))
        await desk.pilot.hover(offset=(end_x + 4, end_y))
        await desk.pilot.mouse_up(offset=(end_x + 4, end_y))
        desk.press("ctrl+c")
        await until(lambda: desk.app.clipboard)
        assert desk.app.clipboard == f"<198> {long}\n<199>"
        tell(range(200, 1000))
        await desk.sees("<999>")
        assert desk.story.text.count("\n") < 120


async def test_a_reply_is_provisional_until_it_applies_and_f2_says_why(starter):
    model = ScriptedModel(answer="The bees are cross today.")
    model.gate.clear()
    async with open_world(starter, live=True) as stage, sitting_at(stage.session(), (120, 60)) as desk:
        await stage.runtime.shoggoth.reconnect([model])
        await desk.type("north")
        await desk.type("say Eliza, how are the bees?", "thinking…")
        draft = {"type": "draft", "actor": "Eliza", "actor_id": stage["Eliza"].id}
        stage.runtime.weaver.tell(stage.world.player.id, {**draft, "text": "The be"})
        await desk.sees("Eliza is saying, “The be…")
        model.gate.set()
        await desk.sees('"The bees are cross today."')
        assert "is saying" not in desk.story.text
        desk.press("f5")
        await desk.sees("paused", "F5 Resume")
        desk.press("f2")
        await desk.sees("Eliza · why", "model: The bees are cross today.", "tokens in", "Perceives")
        desk.press("right", "t")
        await desk.sees("About ", "You are Eliza", "Tried, and not applied")
        desk.press("e")
        await desk.sees("Eliza · profile")
        desk.app.focused.text = "You are Eliza | a beekeeper.\nYou hum."
        desk.press("ctrl+s")
        await until(lambda: not desk.app.screen.is_modal)
        await desk.sees("n Next mind", "As it is sent", "You are Eliza | a beekeeper.", "You hum.")
        desk.press("n")
        await desk.sees("Moss · why")
        desk.press("w")
        await desk.sees("following Moss")


async def test_edit_keeps_a_faulty_text_open_and_saves_a_good_one(stage):
    file = stage.path / "rooms" / "The Lobby.md"
    original = file.read_text("utf-8")
    async with sitting_at(stage.session()) as desk:
        await desk.type("@edit", "rooms/The Lobby.md")
        area = desk.app.focused
        area.text = original.replace("exits:", "exits: [")
        desk.press("escape")
        await desk.sees("Not saved")
        desk.press("ctrl+s")
        await until(lambda: not desk.shows("Not saved"))
        assert desk.app.focused is area and file.read_text("utf-8") == original
        area.text = original
        desk.press("pagedown", "pagedown", *"Piano!x", "backspace", "ctrl+s")
        await desk.is_home()
        assert file.read_text("utf-8") == area.text
        assert stage["The Lobby"].description.endswith("\nPiano!")


async def test_the_persons_own_editor(monkeypatch, tmp_path):
    (tmp_path / "ed.py").write_text("import sys; open(sys.argv[1], 'a').write('more')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{tmp_path / "ed.py"}"')
    assert await edit_outside("李白 and ") == "李白 and more"
    monkeypatch.setenv("VISUAL", "no-such-editor")
    with pytest.raises(UserError, match="no-such-editor"):
        await edit_outside("text")


async def test_choices_and_history_outlast_the_run_and_the_hint_comes_once(stage, tmp_path):
    file = tmp_path / "screen.json"
    preferences = Preferences.load(file)
    async with sitting_at(stage.runtime.session(), preferences=preferences) as desk:
        await desk.sees("Tab completes")
        await desk.type("superbrief", "Detail is superbrief")
        desk.press("ctrl+p")
        await desk.sees("Screenshot")
        desk.app.focused.value = "light theme"
        await until(lambda: desk.shows("Light theme") and not desk.shows("Screenshot"))
        await desk.click("Light theme")
        await until(lambda: desk.app.theme == LIGHT.name)
    preferences.save()
    async with sitting_at(stage.runtime.session(), preferences=Preferences.load(file)) as desk:
        assert desk.app.theme == LIGHT.name and "Tab completes" not in desk.story.text
        desk.press("up")
        await until(lambda: desk.input.value == "superbrief")
        await desk.type("north", "You walk to The Garden.")
        assert "lavender" not in desk.story.text
        desk.press("ctrl+d")
        await until(lambda: desk.app.return_code == 0)


@pytest.mark.parametrize("stored", [b"", b"[1]", b"\xff\xfe{", b'{"history": 3, "detail": [], "theme": 1}'])
def test_damaged_preferences_are_defaults(tmp_path, stored):
    (file := tmp_path / "screen.json").write_bytes(stored)
    assert Preferences.load(file) == Preferences(file)


def test_two_windows_both_keep_their_history(tmp_path):
    windows = [Preferences.load(tmp_path / "screen.json") for _ in range(2)]
    for window, line in zip(windows, ("north", "south"), strict=True):
        window.remember(line)
        window.save()
    assert json.loads((tmp_path / "screen.json").read_text())["history"] == ["north", "south"]


async def test_a_player_is_offered_no_wizards_keys_and_the_app_ends_with_the_session(stage):
    session = stage.session("Moss")
    async with sitting_at(session) as desk:
        await desk.sees("F3 Map")
        assert not desk.shows("Why?") and not desk.shows("Pause")
        await session.close()
        await until(lambda: desk.app.return_code == 0)


async def test_the_model_picker_lists_what_the_server_has_and_chooses(starter):
    with FakeServer(models=("small:1b", "large:8b")) as server:
        async with (
            open_world(starter, llm="ollama", host=server.url, model="small:1b") as stage,
            sitting_at(stage.session()) as desk,
        ):
            desk.app.action_models()
            await desk.sees("small:1b")
            await desk.click("large:8b")
            await until(lambda: stage.hub.config.model == "large:8b")


@pytest.mark.parametrize("theme", [DARK, LIGHT], ids=lambda theme: theme.name)
def test_speakers_have_colours_of_their_own_and_all_text_is_legible(theme):
    def luminance(colour):
        parts = [part / 255 for part in bytes.fromhex(colour[1:])]
        linear = [part / 12.92 if part < 0.04 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    speakers = {theme.variables[speaker(id)] for id in range(10)}
    assert len(speakers) == 10
    for colour in speakers | {theme.variables[ink] for ink in ("ink", "soft", "faint", "lamp", "way", "bad")}:
        dimmer, brighter = sorted(map(luminance, (colour, theme.background)))
        assert brighter / dimmer >= 4.4, colour


async def test_a_line_typed_ahead_follows_the_opening_scene(stage):
    session, loaded = stage.session(), asyncio.Event()
    view = session.view

    async def slow_view(name, /, **args):
        await loaded.wait()
        return await view(name, **args)

    session.view = slow_view
    async with MiniworldApp(session, Preferences()).run_test() as pilot:
        desk = Desk(pilot)
        await desk.type("north")
        await pilot.pause()
        loaded.set()
        await until(lambda: "You walk to The Garden" in desk.story.text)
        assert "The Lobby" in desk.story.text.partition("You walk to The Garden")[0]
