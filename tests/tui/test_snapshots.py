"""Every screen at two sizes, with wide characters and long names. `--snapshot-update` redraws them."""

import pytest
from pytest_textual_snapshot import SVGImageExtension

from tests.support import open_world, write_files
from tests.tui.helpers import sitting_at

COUNTESS = "Countess Wilhelmina Featherstonehaugh-Cholmondeley"
GALLERY = "The Extraordinarily Long Gallery of Unfinished Portraits"
WORLD = {
    "world.md": """
        ---
        format: 1
        name: 月の宿
        start: "[[茶室]]"
        player: "[[Zoë]]"
        clock: 2026-03-01T09:00:00
        ---
        An inn under the moon.
    """,
    "rooms/茶室.md": f"""
        ---
        id: 1
        exits:
          north: "[[{GALLERY}]]"
          east: "[[The Pond]]"
          trapdoor under the mat: "[[The Cellar]]"
        ---
        Steam rises from an iron kettle. A scroll reads 一期一会, and someone has added [bold]why?
    """,
    f"rooms/{GALLERY}.md": '---\nid: 2\nexits: {south: "[[茶室]]", southeast: "[[The Pond]]"}\n---\nFaces.\n',
    "rooms/The Pond.md": '---\nid: 3\nexits: {west: "[[茶室]]"}\n---\nCarp.\n',
    "rooms/The Cellar.md": "---\nid: 4\n---\nJars.\n",
    "characters/Zoë.md": '---\nid: 5\nlocation: "[[茶室]]"\n---\nA guest.\n',
    "characters/李白.md": '---\nid: 6\nlocation: "[[茶室]]"\n---\nA poet.\n',
    f"characters/{COUNTESS}.md": '---\nid: 7\nlocation: "[[茶室]]"\n---\nA patron.\n',
    "items/Iron Kettle.md": '---\nid: 8\nlocation: "[[茶室]]"\n---\nHot.\n',
}
TURN = {
    "at": "2026-03-01T09:00:20", "room": "茶室", "command": "say 床前明月光，疑是地上霜。", "ok": True,
    "reason": "The moon is out, and the Countess pays by the line.", "raw": "床前明月光，疑是地上霜。",
    "source": "model", "calls": 1, "prompt_tokens": 412, "output_tokens": 19, "seconds": 1.8,
}  # fmt: skip
# What would depend on a model, or on the wording of prompts.
FIXED_VIEWS = {
    "mind": {
        "id": 6, "name": "李白", "model": "smollm2:360m", "profile": "You are 李白, a poet.",
        "policy": "guided, for a 0.36B model",
        "purpose": {
            "goal": "Fish the moon out of the pond", "origin": "picked for a routine", "caveat": "",
            "steps": [{"line": "take Net", "reason": "to fish for the moon"},
                      {"line": "go east", "reason": "to fish for the moon"}],
            "rests_on": "The Net is in 茶室 (in sight)", "due": ["wine"],
        },
        "perception": f"茶室\nZoë and {COUNTESS} are here.",
        "prompt": "[system]\nYou are 李白, a poet.",
        "sections": [
            {"name": "profile", "text": "You are 李白, a poet.", "tokens": 9},
            {"name": "history", "text": 'Zoë says, "A poem, please."', "tokens": 27},
        ],
        "recalled": [{"text": "The moon fell in the pond last night.", "score": 0.82}],
        "moves": ["speak to Zoë"], "legal": ["speak to Zoë", f"go to {GALLERY}"],
        "turns": [{**TURN, "command": "go east", "reason": "", "raw": "", "source": "route", "calls": 0},
                  TURN],
    },
    "models": {
        "models": [
            {"name": "gemma3:27b", "billions": 27.4, "bytes": 17e9, "current": False, "line": ""},
            {"name": "smollm2:360m", "billions": 0.36, "bytes": 4e8, "current": True, "line": ""},
        ],
        "problem": None,
    },
    "recap": {"text": ""},
}  # fmt: skip
PARTS = {"memory": {"text": "memory ok", "level": "ok"}, "model": {"text": "smollm2:360m", "level": "ok"}}


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_screens(size, tmp_path, snapshot):
    async with open_world(write_files(tmp_path, WORLD)) as stage:
        session = stage.session()
        real_view = session.view

        async def view(name, /, **args):
            found = FIXED_VIEWS.get(name) or await real_view(name, **args)
            return {**found, "parts": PARTS, "clock": TURN["at"]} if name == "status" else found

        session.view, pictures = view, {}
        async with sitting_at(session, size) as desk:

            async def shoot(name, *keys, showing):
                desk.press(*keys)
                await desk.sees(*showing)
                await desk.home.fetch()
                # A see-through screen that `sees` read before it was drawn is cached with nothing behind it.
                desk.app.screen.refresh()
                for _ in range(3):  # A layout can bring a scroll bar, and that another layout.
                    await desk.pilot.pause(0)
                    await desk.app.screen.wait_for_refresh()
                pictures[name] = desk.app.export_screenshot(simplify=True)

            await desk.type("say A poem, please.", "You say")
            await stage.do("say 床前明月光，疑是地上霜。举头望明月，低头思故乡。", "李白")
            await stage.do("emote applauds.", COUNTESS)
            desk.home.receive({"type": "draft", "actor": "李白", "actor_id": 6, "text": "And another"})
            await shoot("home", showing=["applauds", "is saying"])
            desk.home.receive({"type": "draft", "actor": "李白", "actor_id": 6, "text": ""})
            await shoot("map", "f3", showing=["Map · 4 rooms", "● Zoë"])
            await desk.go_back()
            await shoot("mind", "f2", showing=["· why", "rests on"])
            await shoot("prompt", "right", showing=["27 tokens"])
            await desk.go_back()
            await desk.type("@edit")
            await shoot("editor", showing=["Steam rises", "^s Save"])
            await desk.go_back()
            desk.app.action_models()
            await shoot("models", showing=["gemma3:27b", "Enter chooses"])
            await desk.go_back()
            desk.press("ctrl+p")
            await desk.sees("Choose a model")
            desk.app.focused.cursor_blink = False
            await shoot("palette", showing=["Choose a model"])
            await desk.go_back()
            desk.app.action_switch_theme()
            await desk.type("@reasons on", "are shown")
            await desk.type("@watch all", "chronicle", "Who's where")
            await stage.do("north | The poem was too short.", COUNTESS)
            await stage.do("say 再见! | She has not paid.", "李白")
            await desk.type("@event The kettle sings.")
            await shoot("watch-light", showing=["  The kettle sings.", "Extraordin"])
    for name, picture in pictures.items():
        assert picture == snapshot.use_extension(SVGImageExtension)(name=name), name
