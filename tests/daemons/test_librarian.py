"""`recall`, `recap` and `@memory-status`, as a player uses them."""

import asyncio
import json

import pytest

from tests.support import cli, open_world, write_files

UNRELATED = {
    "Shopping": "Flour, eggs and lamp oil",
    "The Well": "Its rope is frayed",
    "Weather": "Rain is expected on Thursday",
    "Boat": "The hull needs tar before spring",
    "Debts": "I owe the miller three crowns",
    "Clock": "Runs four minutes slow",
    "Roses": "Prune them in February",
    "Eliza Observations": "Friendly gardener, fond of tea",
    "Riddles": "Buy paper for the fair",
    "Key": "Under the third flowerpot",
}


async def hits(stage, query, by=None):
    return [hit["text"] for hit in (await stage.session(by).send(f"recall {query}")).data["hits"]]


@pytest.mark.real_model
def test_meaning_finds_a_note_at_once_and_an_old_line_for_a_prompt(starter, monkeypatch):
    monkeypatch.delenv("MINIWORLD_EMBEDDER")
    lines = [f"note {title} -> {text}" for title, text in UNRELATED.items()]
    lines.insert(5, "note Moss Observations -> Contemplative being, likes philosophy")
    queries = ["recall who enjoys deep questions", "@memory-status me"]
    lines += ["@tp Eliza", "say Eliza, I can't eat hazelnuts, they give me a rash."]
    lines += [f"emote plants seedling {number}." for number in range(70)]
    lines += ["say Eliza, which nuts am I allergic to?", "@impersonate Eliza"]
    result = cli("exec", "--vault", starter, "--json", *lines[:11], *queries, *lines[11:])
    replies = list(map(json.loads, result.stdout.splitlines()))
    found, status = replies[11:13]
    assert "hazelnuts" in replies[-1]["output"]
    assert found["hits"][0]["kind"] == "note"
    assert found["hits"][0]["text"] == "Moss Observations: Contemplative being, likes philosophy"
    assert "words only" not in found["output"]
    assert "All indexed." in status["output"]


async def test_recall_finds_what_was_witnessed_and_nothing_else(starter):
    async with open_world(starter) as stage:
        await stage.play("""
            > @teleport Eliza
            Moss> go west
            Moss> go north
            > say The ferry leaves at dawn. | quince
            > whisper Eliza -> The password is medlar.
            > note Plans -> Sell the damson.
            > think about the sloe
        """)
        assert stage.runtime.librarian.recall.index.pid is None
        assert await hits(stage, "ferry", "Moss") == ['The Traveler says, "The ferry leaves at dawn."']
        assert await hits(stage, "quince medlar damson sloe", "Moss") == []
        assert len(await hits(stage, "quince medlar damson sloe", "Eliza")) == 1
        assert len(await hits(stage, "quince medlar damson sloe")) == 4

        stage.heard("Moss")
        assert await hits(stage, "skroderiders") == await hits(stage, "skroderiders") == []
        assert stage.heard("Moss") == ["The Traveler seems to be remembering something."] * 2
        assert await hits(stage, "remembering", "Moss") == []

        await stage.play("""
            > @overwrite-note Plans -> Keep the plum.
            > recall damson
            Nothing comes to mind.
            Searched by words only: the embedder is off.
            > @save
            > @rename Eliza -> 李白
            > recall
            ! Usage: recall <query>
        """)
        assert len(await hits(stage, "medlar", "李白")) == 1
        await stage.do("@save")
        assert len(await hits(stage, "medlar", "李白")) == 1

        (file,) = (starter / "memories" / "Moss").iterdir()
        file.write_text(file.read_text() + "- An owl nests in the atlas.\nnot a list item\n")
        assert await hits(stage, "owls", "Moss") == ["An owl nests in the atlas."]
        await stage.play(f"""
            Moss> @memory-status
            Unreadable: memories/Moss/{file.name}
            Moss> @memory-status Traveler
            ! Only a wizard
            > @memory-status
            The Traveler: 9 memories in 1 file, 1 note. Indexed by words only.
            Embedder: off.
            RAM:
        """)
        assert "RAM" not in await stage.do("@memory-status", "Moss")
        assert stage.hub.status["memory"]["public"] == "memory: 1 unreadable line"


async def test_a_live_world_notices_a_damaged_file_unasked(starter, monkeypatch):
    monkeypatch.setattr("miniworld.daemons.librarian._GATHER", 0.01)
    monkeypatch.setattr("miniworld.daemons.librarian._LOOK_EVERY", 0.05)
    async with open_world(starter, live=True) as stage:

        async def status_becomes(text):
            async with asyncio.timeout(60):
                while stage.hub.status["memory"]["public"] != text:
                    await asyncio.sleep(0.02)

        write_files(starter, {"memories/Moss/2026-01-01.md": "- Fine.\nstray\nwords\n"})
        await status_becomes("memory: 2 unreadable lines")
        write_files(starter, {"memories/Moss/2026-01-01.md": "- Fine.\n"})
        await status_becomes("memory ok")


async def test_a_guest_is_indexed_only_once_they_search(starter, monkeypatch):
    monkeypatch.setattr("miniworld.daemons.librarian._GATHER", 0.01)
    write_files(starter, {"characters/Guest.md": "---\nmind: player\nlocation: The Lobby\n---\n"})
    async with open_world(starter, live=True) as stage:
        stocks = stage.runtime.librarian.recall.stocks
        await stage.do("say The key is under the mat.", "Guest")
        async with asyncio.timeout(60):
            while stage.world.player.id not in stocks:
                await asyncio.sleep(0.02)
        assert stage["Guest"].id not in stocks
        assert "under the mat" in await stage.do("recall key", "Guest")
        assert stage["Guest"].id in stocks


async def test_recap_tells_what_happened_last_and_a_wizard_who_is_where(starter):
    async with open_world(starter) as stage:
        assert await stage.session().view("recap") == {"text": ""}
        await stage.do("@teleport Eliza")
        await stage.do("say The ferry leaves at dawn. | a private reason")
        for _ in range(6):
            await stage.play("Eliza> south\nEliza> north")
    async with open_world(starter) as stage:
        told = await stage.do("recap")
        assert 'You say, "The ferry leaves at dawn."' in told
        assert "Moss is in The Library." in told
        assert "private reason" not in told
        assert await stage.session().view("recap") == {"text": told}
        assert "Moss" not in await stage.do("recap", "Eliza")
        assert await stage.do("recap", "Moss") == "Nothing has happened to you yet."
