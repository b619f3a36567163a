"""Front ends read views by key, some of them across a socket, so a change of keys must be deliberate."""

import json

import pytest

import miniworld
from miniworld.sessions.views.declaring import standard_views
from tests.fakes import FakeServer
from tests.support import open_world, write_files

#: For each view, its keys and those of the objects within it. `*` stands for keys that are names.
KEYS = {
    "away": "text",
    "character": "id name role",
    "chronicle": "days regards remark rumours span stories title untold",
    "chronicle.regards": "regard who whom",
    "chronicle.regards.who": "id name",
    "chronicle.regards.whom": "id name",
    "chronicle.rumours": "path words",
    "chronicle.rumours.path": "at depth id name",
    "chronicle.stories": "end kind sentences start title",
    "chronicle.stories.sentences": "events more parts text",
    "chronicle.stories.sentences.events": "at entry room text",
    "chronicle.stories.sentences.parts": "id text type",
    "chronicle.stories.title": "events more parts text",
    "chronicle.stories.title.events": "at entry room text",
    "chronicle.stories.title.parts": "id text type",
    "commands": "commands",
    "commands.commands": "name summary usage",
    "completions": "options start",
    "faults": "faults",
    "faults.faults": "cause line path remedy warning",
    "find_room": "known rooms",
    "find_room.rooms": "id name",
    "floor_plan": "description emphasis rooms",
    "floor_plan.rooms": "cell exits id more name people",
    "floor_plan.rooms.exits": "heading name to to_id",
    "floor_plan.rooms.people": "away id name you",
    "history": "text",
    "map": "here rooms",
    "map.rooms": "exits id name people",
    "map.rooms.exits": "name to to_id",
    "map.rooms.people": "id name you",
    "mermaid": "text",
    "mind": "id legal mind model moves name perception policy profile prompt purpose recalled sections turns",
    "mind.purpose": "caveat due goal origin rests_on steps",
    "mind.purpose.steps": "line reason",
    "mind.recalled": "score text",
    "mind.sections": "name text tokens",
    "mind.turns": (
        "actor actor_id at calls command model_seconds ok output_tokens prompt_tokens raw reason room "
        "room_id seconds source turn looked_up reasoning reasoning_tokens"
    ),
    "models": "models problem",
    "models.models": "billions bytes current line name",
    "portrait": "id next previous sections",
    "portrait.sections": "*",
    "recap": "text",
    "room": "dark description ending exits here id inventory name score things",
    "room.exits": "locked name to to_id",
    "room.here": "busy id name",
    "room.inventory": "count id name",
    "room.things": "count id name",
    "save_source": "name",
    "state": "exits here inventory is_playing room room_id score things",
    "state.exits": "*",
    "status": "clock detail me me_id parts paused reasons role speed steering watching wizard world",
    "status.parts": "*",
    "status.parts.*": "level text",
    "status.watching": "id name type",
    "surroundings": "dark description ending exits id inventory more name people score things",
    "surroundings of a watched room": "description exits id more name people things",
    "surroundings of a watched room.exits": "name to to_id",
    "surroundings of a watched room.people": "away busy id name room steered thinking thinks you",
    "surroundings of a watched room.things": "id name",
    "surroundings of the world": "description exits id more name people things",
    "surroundings of the world.people": "away busy id name room steered thinking thinks you",
    "surroundings.exits": "locked name to to_id",
    "surroundings.inventory": "count id name",
    "surroundings.people": "away busy id name room steered thinking thinks you",
    "surroundings.things": "count id name",
}
NAMED = ("status.parts", "state.exits", "portrait.sections")


def shape(path, value, found):
    if isinstance(value, list):
        for each in value:
            shape(path, each, found)
    elif isinstance(value, dict):
        for key, inner in value.items():
            key = "*" if path in NAMED else key
            found.setdefault(path, set()).add(key)
            shape(f"{path}.{key}", inner, found)
    return found


async def test_the_keys_of_every_view(starter):
    write_files(starter, {"items/Lost.md": "---\nlocation: No Such Room\n---\nLost."})
    found = {}
    with FakeServer(models=["8B"]) as server:
        async with open_world(starter, llm="ollama", host=server.url, model="8B", seed=1) as stage:
            me, onlooker = stage.session(), stage.runtime.seat(None, wizard=True)

            async def view(name, session=me, label="", /, **args):
                message = await session.view(name, **args)
                json.dumps(message)
                shape(name + label, message, found)

            await stage.do("note Bees -> The bees swarm in May.", "Eliza")
            for line in ("@create Pebble", "north", "say Eliza, when do the bees swarm?"):
                await stage.do(line)
            await view("mind", who="Eliza")
            await stage.do("@step Eliza")
            stage.world.put(stage["Eliza"].id, "goals", "- Go in\n  - Done when: be in The Lobby")
            await view("mind", who="Eliza")
            for name in ("room", "surroundings", "map", "portrait", "mermaid", "commands", "state"):
                await view(name)
            for name in ("models", "faults", "recap", "floor_plan"):
                await view(name)
            await view("find_room", words="garden")
            await view("completions", line="lo")
            await view("character", words="Eliza")
            await view("history", onlooker, action="snapshot", name="now")
            await view("surroundings", onlooker, " of the world")
            source = (await me.send("@edit Moss")).data["edit"]
            await view("save_source", id=source["id"], text=source["text"] + "More.\n", base=source["text"])
            await stage.do("@watch The Garden")
            await view("surroundings", me, " of a watched room")
            await view("status")
            for line in ("say A grey heron stole three eels.", "give pebble to Eliza"):
                await stage.do(line)
            await stage.do("@teleport Moss -> The Garden")
            await stage.do("say A grey heron stole three eels!", "Eliza")
            await view("chronicle")
            await view("away")
            with pytest.raises(miniworld.UserError):
                await me.view("no such view")
            assert {path for path in found if path.isidentifier()} == set(standard_views())
    assert found == {path: set(keys.split()) for path, keys in KEYS.items()}
